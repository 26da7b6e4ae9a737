// Turns instants into a user's wall times, trusting the server's zone data over the browser's.

import { dateTime } from "./format.js";

/** @typedef {Pick<Api.Now, "timeZone" | "now" | "local">} Answer */

/** @type {Map<string, Intl.DateTimeFormat | undefined>} */
const browserZones = new Map();

export class Zone {
  static UTC = new Zone({ timeZone: "UTC", now: "1970-01-01T00:00Z", local: "1970-01-01T00:00Z" });

  #name;
  #known;

  /** @param {Answer} now @param {Answer[]} others The server's answers for other instants. */
  constructor(now, ...others) {
    this.#name = now.timeZone;
    this.#known = [now, ...others].map((reply) => {
      const at = Date.parse(reply.now);
      const offset = offsetIn(reply.local);
      return { at, offset, agreed: browserOffset(this.#name, at) === offset };
    });
  }

  /** The browser's rules hold only where they agree with the nearest answer. @param {number} instant */
  wall(instant) {
    const nearest = this.#known.reduce((a, b) =>
      Math.abs(b.at - instant) < Math.abs(a.at - instant) ? b : a,
    );
    return instant + (nearest.agreed ? browserOffset(this.#name, instant) : nearest.offset);
  }

  /** The inverse of `wall`; near a DST change it may be an hour out. @param {number} wall */
  instant(wall) {
    const guess = wall - (this.wall(wall) - wall);
    return wall - (this.wall(guess) - guess);
  }

  /** @param {number} instant */
  dateTime(instant) {
    return dateTime(this.wall(instant));
  }
}

/** By the browser's own rules; NaN for a zone that is newer than those. @param {string} timeZone @param {number} instant */
export function browserOffset(timeZone, instant) {
  if (!browserZones.has(timeZone)) {
    try {
      browserZones.set(timeZone, new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" }));
    } catch {
      browserZones.set(timeZone, undefined);
    }
  }
  const zone = browserZones.get(timeZone);
  return zone ? offsetIn(zone.format(instant)) : Number.NaN;
}

/** The UTC offset that a text ends in, in milliseconds; 0 for `Z` or `GMT`. @param {string} text */
function offsetIn(text) {
  const [, sign, hours = 0, minutes = 0, seconds = 0] = /([+-])(\d\d):(\d\d)(?::(\d\d))?$/.exec(text) ?? [];
  return (sign === "-" ? -1000 : 1000) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}
