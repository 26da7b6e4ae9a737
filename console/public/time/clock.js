// Keeps a user's clock ticking from one reply of the server, without the device's own time.

import { MINUTE } from "./format.js";

const QUARTER_HOUR = 15 * MINUTE;

export class Clock {
  #receivedAt = performance.now();

  /** @param {Api.Now} reply */
  constructor(reply) {
    this.reply = reply;
  }

  get age() {
    return performance.now() - this.#receivedAt;
  }

  get now() {
    return Date.parse(this.reply.now) + this.age * this.reply.rate;
  }

  get real() {
    return Date.parse(this.reply.realNow) + this.age;
  }

  get shift() {
    return this.reply.offsetMs + this.age * (this.reply.rate - 1);
  }

  get isOffRealTime() {
    return this.reply.offsetMs !== 0 || this.reply.rate !== 1;
  }

  /** In real time. No event tells of a DST change, and zones make those on quarter hours. */
  get msToNextQuarterHour() {
    const next = (Math.floor(Date.parse(this.reply.now) / QUARTER_HOUR) + 1) * QUARTER_HOUR;
    return (next - this.now) / this.reply.rate;
  }
}

/** Whether two readings differ by more than the clock's running at either rate explains. @param {Api.Now} earlier @param {Api.Now} later */
export function hasJumped(earlier, later) {
  const moved = Date.parse(later.now) - Date.parse(earlier.now);
  const real = Date.parse(later.realNow) - Date.parse(earlier.realNow);
  const [slow, fast] = [Math.min(earlier.rate, later.rate), Math.max(earlier.rate, later.rate)];
  // Real time can differ by a second or so between instances.
  return moved < real * slow - 2000 * fast || moved > (real + 2000) * fast;
}
