// Turns instants into a user's wall times, by the service's zone data. The browser's can be years old.

import { DAY, dateTime } from "./format.js";

export class Zone {
  static UTC = new Zone({ timeZone: "UTC", offsets: [], until: "" });

  /** Follows a time in a zone that the user has left. */
  suffix = "";

  #offsets;
  #dayStart;
  /** @type {{until: number, zone: Zone}[]} */
  #earlier;

  /** @param {Api.ZoneOffsets} zone @param {Api.ZoneOffsets[]} earlier Oldest first. @param {string} dayStart */
  constructor({ timeZone, offsets }, earlier = [], dayStart = "00:00") {
    this.name = timeZone;
    this.#offsets = offsets.map(({ from, seconds }) => ({ from: Date.parse(from), ms: seconds * 1000 }));
    this.#dayStart = Date.parse(`1970-01-01T${dayStart}Z`);
    this.#earlier = earlier.map((left) => ({
      until: Date.parse(left.until),
      zone:
        left.timeZone === timeZone ? this : Object.assign(new Zone(left), { suffix: ` in ${left.timeZone}` }),
    }));
  }

  /** The zone that the user was in when their clock read this. @param {number} reading @returns {Zone} */
  asOf(reading) {
    return this.#earlier.find(({ until }) => reading <= until)?.zone ?? this;
  }

  /** @param {number} instant */
  wall(instant) {
    return instant + this.#offsetAt(instant);
  }

  /** The inverse of `wall`. In a DST gap it is that much later, and in a fold the first. @param {number} wall */
  instant(wall) {
    const byOldOffset = wall - this.#offsetAt(wall - DAY);
    const byNewOffset = wall - this.#offsetAt(byOldOffset);
    return this.wall(byNewOffset) === wall ? byNewOffset : byOldOffset;
  }

  /** When the user's day begins. @param {number} date Its midnight, as a wall time. */
  startOf(date) {
    return this.instant(date + this.#dayStart);
  }

  /** @param {number} instant */
  dateTime(instant) {
    return dateTime(this.wall(instant)) + this.suffix;
  }

  /** A reading of the user's clock, as they saw it then. @param {string} reading */
  asSeen(reading) {
    return this.asOf(Date.parse(reading)).dateTime(Date.parse(reading));
  }

  /** @param {number} instant */
  #offsetAt(instant) {
    return (this.#offsets.findLast(({ from }) => from <= instant) ?? this.#offsets[0])?.ms ?? 0;
  }
}
