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

  interface OffsetChange {
    at: string;
    action: string;
    reason: string | null;
    from: string;
    to: string;
  }

  interface Write {
    at: string;
    caller: string | null;
    reason: string | null;
    deliver?: string;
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
    times?: Record<string, string>;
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
    template?: string;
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
    remainingDays: number | null;
    lastDate: string | null;
    endsAt: string | null;
  }

  interface TemplateUser extends Day {
    userId: string;
    edition: number;
  }

  interface Zones {
    present: ZoneOffsets;
    earlier: ZoneOffsets[];
  }

  interface ZoneOffsets {
    timeZone: string;
    offsets: { from: string; seconds: number }[];
    until: string;
  }

  type Rights = Record<"writeContext" | "write" | "travel" | "writeAll" | "admin", Right>;

  interface Right {
    allowed: boolean;
    detail?: string;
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
    openFor?: string;
    untilNext?: boolean;
  }

  interface Delivery {
    id: string;
    webhook: string;
    userId: string;
    refType: string;
    entryId: string;
    at: string;
    plannedAt?: string;
    until?: string;
    hasWindow?: boolean;
    day: number | null;
    date?: string;
    title: string | null;
    status: "pending" | "delivered" | "failed" | "skipped";
    reason?: string;
    attempts: number;
    reachedAt: string;
    sentAt?: string;
    latenessMs: number | null;
    retryAt: string | null;
    lastStatus: number | null;
    lastError: string | null;
    lastReply?: string;
  }

  interface UserWebhooks {
    items: { name: string; timelines: string[]; disabled: boolean }[];
    others: number;
  }

  interface Health {
    pending: number;
    oldestPendingSeconds: number | null;
    last24Hours: { status: Delivery["status"]; reason?: string; count: number }[];
    lastSuccessAt: string | null;
    lastErrorAt: string | null;
    lastError: string | null;
    backingOff: boolean;
    disabled: boolean;
  }
}

// JSON's access to source text, which TypeScript's library lacks and older browsers do too.
interface JSON {
  rawJSON?(source: string): object;
  isRawJSON?(value: unknown): boolean;
}
