// The parts of the API's replies that the console reads; openapi.yaml has them in full.

declare namespace Api {
  /** The start of a list, joined from its pages. */
  interface List<T> {
    items: T[];
    more: boolean;
  }

  interface Now {
    now: string;
    local: string;
    timeZone: string;
    date: string;
    dateHeld?: boolean;
    offsetMs: number;
    rate: number;
    realNow: string;
  }

  interface Offset {
    userId: string;
    offsetMs: number;
    rate: number;
    anchoredAt: string | null;
    expiry: { idleSeconds: number | null } | null;
    expiresAt: string | null;
    clock?: string;
    version: number;
  }

  interface Advanced extends Offset {
    from: string;
    to: string;
    updatedAt: string;
    deliveries?: number;
  }

  interface Write {
    at: string;
    caller: string | null;
    reason: string | null;
    resource: string;
    action: string;
    before: Written | null;
    after: Written | null;
    version: number;
  }

  /** A resource of any kind, as the history shows it. */
  type Written = Partial<
    Offset & Context & Timeline & Omit<Entry, "timeZone"> & { reading: string; entryCount: number }
  >;

  interface Context {
    timeZone: string;
    locale: string | null;
    weekStart: string;
    dayStart: string;
    hourCycle: string | null;
    metadata: Record<string, unknown>;
    version: number;
  }

  interface Timeline {
    refType: string;
    title: string | null;
    startDate: string | null;
    days: number | null;
    pauses: Pause[];
    hasSchedule?: boolean;
    version: number;
  }

  interface Pause {
    from: string;
    through: string | null;
  }

  interface Day {
    date: string;
    dayIndex: number;
    status: "upcoming" | "active" | "paused" | "ended";
  }

  interface Entry {
    id: string;
    at: string;
    until: string | null;
    title: string | null;
    allDay?: boolean;
    timeZone?: string;
    recurrenceId?: string;
    day?: number;
  }

  interface Delivery {
    webhook: string;
    refType: string;
    entryId: string;
    at: string;
    day: number | null;
    title: string | null;
    status: "pending" | "delivered" | "failed" | "skipped";
    attempts: number;
    reachedAt: string;
    retryAt: string | null;
    lastError: string | null;
  }
}

// JSON's access to source text, which TypeScript's library lacks and older browsers do too.
interface JSON {
  rawJSON?(source: string): object;
  isRawJSON?(value: unknown): boolean;
}
