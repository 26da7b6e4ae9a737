// Estimates how far the service's real time is ahead of a local clock.

/**
 * The service stamped a reply between the moment it was asked and the moment the reply was read,
 * which bounds the skew on both sides. The estimate moves only when it falls outside those bounds,
 * so a slow reply, or one that waited in a suspended tab, does not spoil a good estimate.
 */
export class Skew {
  ms = Number.NEGATIVE_INFINITY;

  observe(realNow: string, askedAt: number, readAt: number): void {
    const stamp = Date.parse(realNow);
    // The stamp is truncated to the millisecond, hence the 1.
    this.ms = Math.min(Math.max(this.ms, stamp - readAt), stamp + 1 - askedAt);
  }
}
