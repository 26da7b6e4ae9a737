// Turns instants into a user's wall times, trusting the server's zone data over the browser's.

import { DAY } from "./format.js";

export class Zone {
  #known;
  /** @type {Intl.DateTimeFormat | undefined} */
  #browser;

  /** @param {Api.Now} now @param {Api.Now[]} others The server's answers for other instants. */
  constructor(now, ...others) {
    try {
      this.#browser = new Intl.DateTimeFormat("en", { timeZone: now.timeZone, timeZoneName: "longOffset" });
    } catch {
      // The zone is newer than the browser, which leaves the server's offsets.
    }
    this.#known = [now, ...others].map((reply) => {
      const at = Date.parse(reply.now);
      const offset = offsetIn(reply.local);
      return { at, offset, agreed: this.#browserOffset(at) === offset };
    });
  }

  /** The browser's rules hold only where they agree with the nearest answer. @param {number} instant */
  wall(instant) {
    const nearest = this.#known.reduce((a, b) =>
      Math.abs(b.at - instant) < Math.abs(a.at - instant) ? b : a,
    );
    return instant + (nearest.agreed ? this.#browserOffset(instant) : nearest.offset);
  }

  /** The inverse of `wall`; near a DST change it may be an hour out. @param {number} wall */
  instant(wall) {
    const guess = wall - (this.wall(wall) - wall);
    return wall - (this.wall(guess) - guess);
  }

  /** The instant at which that calendar day begins. @param {number} instant */
  midnight(instant) {
    return this.instant(Math.floor(this.wall(instant) / DAY) * DAY);
  }

  /** @param {number} instant */
  #browserOffset(instant) {
    return this.#browser ? offsetIn(this.#browser.format(instant)) : Number.NaN;
  }
}

/** The UTC offset that a text ends in, in milliseconds; 0 for `Z` or `GMT`. @param {string} text */
export function offsetIn(text) {
  const [, sign, hours = 0, minutes = 0, seconds = 0] = /([+-])(\d\d):(\d\d)(?::(\d\d))?$/.exec(text) ?? [];
  return (sign === "-" ? -1000 : 1000) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}
