// Puts an error into a tester's words.

import { Problem } from "../service/api.js";

/** @import { Zone } from "../time/zone.js" */

/** @type {Record<string, string>} For the codes whose own words are meant for a program's author. */
const BY_CODE = {
  clock_moved: "Stopped on the way, because something else moved the clock or it expired",
  rate_limited: "That was too many requests. Wait a moment, and try again",
};

const DATE_HINT = "Type one like 13 Jan 2027, 09:00";

/** @type {[RegExp, string][]} Phrases that name parts of the API. */
const PHRASES = [
  [/^this needs an API key/, "Your key may not do this: it takes a key"],
  [/^this needs a token/, "Your token may not do this: it takes a token"],
  [
    /^only the users that TIMEMACHINE_TRAVEL_USERS.*/,
    "This user's clock may not be moved. Only those in TIMEMACHINE_TRAVEL_USERS may",
  ],
  [/^`timeoutSeconds` ran out before the occurrence/, "time ran out before the entry"],
  [/ is no such time, or is not an RFC .*/s, ` cannot be read as a date. ${DATE_HINT}`],
  [/a bare number could be seconds .*/s, `a number alone is not a date. ${DATE_HINT}`],
  [/lies beyond an open pause/, "has no date until the pause ends"],
  [/^the bearer token is/, "that key is"],
  [/; PUT it again first$/, ". An admin must store the webhook again"],
  [/^deliver: .*/s, "This move would cause over 10,000 deliveries. Under “More”, choose to send none"],
];

/** What stands between backticks is the tester's own text, and is kept as it is. */
const QUOTE_OR_INSTANT = /`([^`]*)`|\d{4}-\d\d-\d\dT[\d:]{8}\.\d{3}Z/g;

/**
 * @param {unknown} error
 * @param {object} where
 * @param {HTMLFormElement} [where.form] Its labels take the place of the API's names for its fields.
 * @param {Zone} [where.zone] For the instants that the error names.
 */
export function explain(error, { form, zone } = {}) {
  const problem = error instanceof Problem ? error : new Problem(String(error));
  const { code, field, message } = problem;
  const reworded = PHRASES.reduce((text, phrase) => text.replace(...phrase), BY_CODE[code] ?? message);
  const atFault = fieldAtFault(problem, form);
  const label = (atFault?.labels?.[0] ?? atFault)?.firstChild?.textContent?.trim();
  return sentence(
    reworded
      .replace(field && `${field}: `, label ? `${field.replace(/^[^.]*/, label).replace(".", ", ")}: ` : "")
      .replace(QUOTE_OR_INSTANT, (instant, quote) =>
        quote === undefined ? (zone?.dateTime(Date.parse(instant)) ?? instant) : `“${quote}”`,
      ),
  );
}

/** @param {string} text */
export const sentence = (text) =>
  `${text.charAt(0).toUpperCase()}${text.slice(1)}${/[.?]$/.test(text) ? "" : "."}`;

/**
 * Makes whatever `read` throws a refusal of one field.
 * @template T
 * @param {string} field As the API names it.
 * @param {() => T} read
 */
export function inField(field, read) {
  try {
    return read();
  } catch (error) {
    throw new Problem(`${field}: ${error instanceof Error ? error.message : error}`, { field });
  }
}

/** @param {unknown} error @param {HTMLFormElement} [form] Names its fields as the API does. */
export function fieldAtFault(error, form) {
  const field = error instanceof Problem ? form?.elements.namedItem(error.field.split(".")[0] ?? "") : null;
  return /** @type {HTMLInputElement | null | undefined} */ (field);
}
