// Reads a time that is typed the way the page prints it, such as `13 Jan 2027, 09:00`.

import { isoDate } from "./format.js";

const MONTHS = "january february march april may june july august september october november december".split(
  " ",
);
/** Hours with minutes, with `am` or `pm`, or with both. */
const TIME = /(?<![\d:])(\d\d?)(?=:|\s*[ap]m\b)(?::(\d\d(?::\d\d)?))?(?![\d:])(?:\s*([ap])m\b)?/;
const FILLERS = /^(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|at|\(all|day\)|utc)$/;

/**
 * Gives the same in the API's form. Anything else is left as it is, for the service to read or refuse.
 * @param {string} text
 * @param {number} clockWall A time alone is on its date, and a date with no year is the one nearest to it.
 */
export function readTypedTime(text, clockWall) {
  const { time, words } = splitOffTime(text);
  const dateWords = words.filter((word) => !FILLERS.test(word));
  const date = time && dateWords.length === 0 ? isoDate(clockWall) : dateOf(dateWords, clockWall);
  return date ? `${date} ${time ?? "00:00"}${words.includes("utc") ? "Z" : ""}` : text;
}

/** As `readTypedTime`, for a field that takes no date. @param {string} text */
export function readTypedTimeOfDay(text) {
  const { time, words } = splitOffTime(text);
  return time && words.length === 0 ? time : text.trim();
}

/** The time of day on the 24-hour clock, if there is one, and the words around it. @param {string} text */
function splitOffTime(text) {
  const plain = text.normalize("NFKC").toLowerCase();
  const [found, hours, rest = "00", half] = TIME.exec(plain) ?? [];
  const hour = half && Number(hours) <= 12 ? (Number(hours) % 12) + (half === "p" ? 12 : 0) : hours;
  const words = plain.replace(TIME, " ").split(/[\s,]+/);
  return { time: found && `${String(hour).padStart(2, "0")}:${rest}`, words: words.filter(Boolean) };
}

/** A month's name with a day, a year or both. @param {string[]} words @param {number} clockWall */
function dateOf(words, clockWall) {
  const day = words.find((word) => /^\d\d?$/.test(word));
  const year = words.find((word) => /^\d{4}$/.test(word));
  const [name = "", ...others] = words.filter((word) => word !== day && word !== year);
  const month = MONTHS.findIndex((month) => name.length >= 3 && month.startsWith(name));
  const numbers = [day, year].filter(Boolean).length;
  if (month < 0 || others.length > 0 || numbers === 0 || words.length !== numbers + 1) return undefined;

  const thisYear = new Date(clockWall).getUTCFullYear();
  /** @param {number} year */
  const distance = (year) => Math.abs(Date.UTC(year, month, Number(day)) - clockWall);
  const [nearest] = [thisYear - 1, thisYear, thisYear + 1].sort((a, b) => distance(a) - distance(b));
  const date = new Date(Date.UTC(Number(year ?? nearest), month, Number(day ?? 1)));
  // 31 February would run on into March.
  return date.getUTCMonth() === month ? isoDate(date.getTime()) : undefined;
}
