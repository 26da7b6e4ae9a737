// Reads a time as people type it, such as `13 Jan 2027, 09:00`, `tomorrow 9am` or `Friday 9:30 p.m.`

import { DAY, isoDate, longDate } from "./format.js";

const MONTHS = "january february march april may june july august september october november december".split(
  " ",
);
const WEEKDAYS = "sunday monday tuesday wednesday thursday friday saturday".split(" ");
const NEAR_DAYS = ["yesterday", "today", "tomorrow"];
/** Hours with minutes, with `am` or `pm`, or with both. */
const TIME = /(?<![\d:])(\d\d?)(?=:|\s*[ap]m\b)(?::(\d\d(?::\d\d)?))?(?![\d:])(?:\s*([ap])m\b)?/;
const FILLERS = /^(?:at|on|\(all|day\)|utc)$/;

/**
 * Gives the same in the API's form, and throws if it contradicts itself. Anything else is left as it is, for
 * the service to read or refuse.
 * @param {string} text
 * @param {number} clockWall A time alone is on its date, a weekday is the first from then on, and a date with no
 *   year is the one nearest to it.
 * @param {string} dayStart For a date with no time.
 */
export function readTypedTime(text, clockWall, dayStart = "00:00") {
  const { time, words } = splitOffTime(text);
  const weekdayWord = words.find((word) => indexOfName(WEEKDAYS, word) >= 0);
  const weekday = indexOfName(WEEKDAYS, weekdayWord ?? "");
  const dateWords = words.filter((word) => word !== weekdayWord && !FILLERS.test(word));
  if (dateWords.length === 0 && !time && !weekdayWord) return text;

  const daysAhead = weekdayWord ? (weekday - new Date(clockWall).getUTCDay() + 7) % 7 : 0;
  const date = dateWords.length === 0 ? clockWall + daysAhead * DAY : dateOf(dateWords, clockWall);
  if (date === undefined) return text;
  if (weekdayWord && new Date(date).getUTCDay() !== weekday) {
    throw new Error(`\`${text}\` has the wrong weekday: that date is ${longDate(date)}`);
  }
  return `${isoDate(date)} ${words.includes("utc") ? `${time ?? "00:00"}Z` : (time ?? dayStart)}`;
}

/** As `readTypedTime`, for a field that takes no date. @param {string} text */
export function readTypedTimeOfDay(text) {
  const { time, words } = splitOffTime(text);
  return time && words.length === 0 ? time : text.trim();
}

/** The time of day on the 24-hour clock, if there is one, and the words around it. @param {string} text */
function splitOffTime(text) {
  const plain = text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/([ap])\. ?m\b\.?/, "$1m")
    .replace(/(?<![\d.])(\d\d?)\.(?=\d\d\s*[ap]m\b)/, "$1:")
    .replace(/\b(12 )?noon\b/, "12:00");
  const [found, hours, rest = "00", half] = TIME.exec(plain) ?? [];
  let hour = Number(hours);
  if (half === "a" ? hour > 12 : half === "p" && hour === 0) {
    throw new Error(`\`${found}\` is not a time of day`);
  }
  if (half && hour <= 12) hour = (hour % 12) + (half === "p" ? 12 : 0);
  const words = plain.replace(TIME, " ").split(/[\s,]+/);
  return { time: found && `${String(hour).padStart(2, "0")}:${rest}`, words: words.filter(Boolean) };
}

/** A name may be cut short, to three letters. @param {string[]} names @param {string} word */
function indexOfName(names, word) {
  return names.findIndex((name) => word.length >= 3 && name.startsWith(word.replace(/\.$/, "")));
}

/**
 * A day beside the clock's, a date in numbers with the year first, or a month's name with a day, a year or both.
 * @param {string[]} words
 * @param {number} clockWall
 */
function dateOf(words, clockWall) {
  const phrase = words.join(" ");
  if (NEAR_DAYS.includes(phrase)) return clockWall + (NEAR_DAYS.indexOf(phrase) - 1) * DAY;
  const inNumbers = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/.exec(phrase);
  if (inNumbers) return existing(Number(inNumbers[1]), Number(inNumbers[2]) - 1, Number(inNumbers[3]));

  const dayWord = words.find((word) => /^\d\d?(?:st|nd|rd|th)?$/.test(word));
  const year = words.find((word) => /^\d{4}$/.test(word));
  const month = indexOfName(MONTHS, words.find((word) => word !== dayWord && word !== year) ?? "");
  const numbers = [dayWord, year].filter(Boolean).length;
  if (month < 0 || numbers === 0 || words.length !== numbers + 1) return undefined;

  const [day, thisYear] = [Number.parseInt(dayWord ?? "1", 10), new Date(clockWall).getUTCFullYear()];
  /** @param {number} year */
  const distance = (year) => Math.abs(Date.UTC(year, month, day) - clockWall);
  const [nearest] = [thisYear - 1, thisYear, thisYear + 1].sort((a, b) => distance(a) - distance(b));
  return existing(Number(year ?? nearest), month, day);
}

/** `Date` would run 31 February on into March. @param {number} year @param {number} month From 0. @param {number} day */
function existing(year, month, day) {
  const date = new Date(Date.UTC(year, month, day));
  return date.getUTCFullYear() === year && date.getUTCMonth() === month ? date.getTime() : undefined;
}
