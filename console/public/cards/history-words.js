// Says what a write did, in a tester's words.

import * as format from "../time/format.js";
import { occurrenceOf, whenOf } from "../time/occurrence.js";
import { openPause } from "../time/programme.js";

/** @import { Zone } from "../time/zone.js" */

const CONTEXT_FIELDS = {
  timeZone: "Time zone",
  locale: "Locale",
  dayStart: "Day start",
  weekStart: "Week start",
  hourCycle: "Hour cycle",
};

/** @param {Api.Write} write @param {Zone} zone */
export function describeWrite(write, zone) {
  const [kind, refType = "", , ...id] = write.resource.split("/");
  const words =
    (kind === "offset" && ofClock(write, zone)) ||
    (kind === "context" && ofContext(write)) ||
    (kind === "timelines" && (id.length > 0 ? ofEntry(write, refType, zone) : ofTimeline(write, refType))) ||
    (kind === "user" && (write.before ? "Everything replaced" : "User created"));
  // A later service may record what this page has no words for.
  return words || `${write.action}: ${write.resource}`;
}

/** @param {Api.Write} write @param {Zone} zone */
function ofClock({ action, before, after, deliver }, zone) {
  const [from = "", to = ""] = [before?.reading, after?.reading];
  const place = to && zone.asSeen(to);
  const words = {
    set: `Set to ${place}${after?.rate === 1 ? "" : `, ${format.speed(after?.rate ?? 0).toLowerCase()}`}`,
    advance: `${to === from ? "Stayed at" : to < from ? "Back to" : "Forward to"} ${place}`,
    adjust: ofAdjustment(before ?? {}, after ?? {}, zone),
    reset: "Reset to real time",
    touch: "Kept from expiring",
    join: `Joined the clock “${after?.clock}”`,
    leave: `Left the clock “${before?.clock}”`,
  }[action];
  if (!words || deliver !== "none" || to <= from) return words;
  return `${words}. Nothing on the way was sent, ${action === "advance" ? "as chosen" : "since this is a jump"}`;
}

/** @param {Api.Written} before @param {Api.Written} after @param {Zone} zone */
function ofAdjustment(before, { rate = 1, expiry, expiresAt }, zone) {
  const unfrozen = rate === 1 ? "Unfrozen" : `Unfrozen at ${format.rate(rate)}`;
  const speed = rate === 0 ? "Frozen" : before.rate === 0 ? unfrozen : `Running at ${format.rate(rate)}`;
  // Any write restarts a sliding window, which is not worth a mention.
  const isSameExpiry = expiry?.idleSeconds
    ? JSON.stringify(expiry) === JSON.stringify(before.expiry)
    : expiresAt === (before.expiresAt ?? null);
  if (isSameExpiry) return speed;
  const end = expiresAt ? `Set to expire on ${zone.dateTime(Date.parse(expiresAt))}` : "Expiry removed";
  return rate === before.rate ? end : `${speed}. ${end}`;
}

/** @param {Api.Write} write */
function ofContext({ action, before, after }) {
  if (!after) return "Context removed";
  if (!before) return `Time zone set to ${after.timeZone}`;
  const verb = action === "correct" ? "corrected" : "changed";
  const changes = /** @type {(keyof typeof CONTEXT_FIELDS)[]} */ (Object.keys(CONTEXT_FIELDS))
    .filter((name) => before[name] !== after[name])
    .map((name) => `${CONTEXT_FIELDS[name]} ${after[name] ? `${verb} to ${after[name]}` : "removed"}`);
  const [old, times] = [
    new Map(Object.entries(before.times ?? {})),
    new Map(Object.entries(after.times ?? {})),
  ];
  for (const name of new Set([...old.keys(), ...times.keys()])) {
    const time = times.get(name);
    if (time !== old.get(name)) changes.push(`The time “${name}” ${time ? `${verb} to ${time}` : "removed"}`);
  }
  if (JSON.stringify(before.metadata) !== JSON.stringify(after.metadata)) changes.push("Metadata changed");
  return (
    changes.join(". ") ||
    (action === "correct"
      ? "Corrected: no earlier zone or day start holds the date"
      : "Context saved with no change")
  );
}

/** @param {Api.Write} write @param {string} refType */
function ofTimeline({ action, before, after }, refType) {
  const name = `“${(after ?? before)?.title || refType}”`;
  const pause = openPause({ pauses: after?.pauses ?? [] });
  const length =
    before?.days && after?.days && before.days !== after.days
      ? `, from ${before.days} to ${after.days} days`
      : "";
  return {
    set: `${before ? "Replaced" : "Added"} the timeline ${name}`,
    adjust: `${before ? "Edited" : "Added"} the timeline ${name}${length}`,
    delete: `Deleted the timeline ${name}`,
    import: `Imported ${format.count(after?.entryCount ?? 0, "entry", "entries")} into ${name}`,
    pause: pause && `Paused ${name} from ${format.date(Date.parse(pause.from))}`,
    resume: `Resumed ${name}`,
    rollout: `Moved ${name} to a newer version of its template`,
    rezone: `Brought ${name} up to new zone rules`,
  }[action];
}

/** @param {Api.Write} write @param {string} refType @param {Zone} zone */
function ofEntry({ action, before, after }, refType, zone) {
  const entry = after ?? before;
  const name = `“${entry?.title || entry?.id}”`;
  if (!after) return `Deleted ${name} from ${refType}`;
  if (action !== "shift") return `${before ? "Changed" : "Added"} ${name} in ${refType}`;
  return `Moved ${name} to ${whenOf(occurrenceOf(/** @type {Api.Entry} */ (after), zone), zone)}`;
}
