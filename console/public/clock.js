// Keeps a user's clock ticking from one reply of the server, without the device's own time.

import { MINUTE } from "./format.js";
import { offsetIn } from "./zone.js";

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

  get wall() {
    return this.now + offsetIn(this.reply.local);
  }

  get real() {
    return Date.parse(this.reply.realNow) + this.age;
  }

  get shift() {
    return this.reply.offsetMs + this.age * (this.reply.rate - 1);
  }

  /** No event tells of a DST change. Zones change their offsets on quarter hours. */
  get outdated() {
    return this.now >= (Math.floor(Date.parse(this.reply.now) / QUARTER_HOUR) + 1) * QUARTER_HOUR;
  }
}
