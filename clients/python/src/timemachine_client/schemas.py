"""The bodies of requests and replies. generate.py writes this file from openapi.yaml."""

from typing import Any, Literal, NotRequired, TypedDict

Action = Literal["set", "adjust", "advance", "reset"]
Duration = str
When = str
RefType = str
TimeOfDay = str
Deliver = Literal["after", "step", "none"]
Text = str
Instant = str
Bound = str
CalendarDate = str
UserId = str
Zone = str
Locale = str
WeekStart = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
HourCycle = Literal["h11", "h12", "h23", "h24"]
JsonObject = dict[str, Any]
TimesInput = dict[str, Any]
Name = str
EntryId = str
DeliveryStatus = Literal["pending", "delivered", "failed", "skipped"]
EntryZone = str
RecurrenceRule = str


class Expiry(TypedDict):
    idleSeconds: int | None
    maxSeconds: int | None


class ExpiryInput(TypedDict):
    idleSeconds: NotRequired[int | None]
    maxSeconds: NotRequired[int | None]


class Health(TypedDict):
    status: str


Rate = float
Order = Literal["asc", "desc"]


class Problem(TypedDict):
    type: str
    title: str
    status: int
    code: str
    detail: str
    field: NotRequired[str]


ProblemCode = Literal[
    "unreadable_body",
    "invalid_path",
    "invalid_query",
    "invalid_header",
    "unauthenticated",
    "forbidden",
    "travel_not_allowed",
    "not_found",
    "route_not_found",
    "method_not_allowed",
    "request_timeout",
    "precondition_failed",
    "body_too_large",
    "invalid_value",
    "idempotency_key_reused",
    "rate_limited",
    "internal",
    "unavailable",
    "overloaded",
    "conflict",
    "clock_moved",
    "delivery_failed",
]
ProgrammeStatus = Literal["upcoming", "active", "paused", "ended"]


class Readiness(TypedDict):
    status: str
    postgres: str
    redis: str
    redisProblem: NotRequired[str]
    clockProblem: NotRequired[str]
    cacheTrusted: bool
    tzdb: str
    version: str


class Retried(TypedDict):
    deliveries: int


class Rollout(TypedDict):
    version: int
    done: int
    remaining: int
    users: NotRequired[str]
    dryRun: NotRequired[bool]


Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


class ServerEvent(TypedDict):
    event: str
    data: str


class TemplateVersion(TypedDict):
    fromDay: int
    version: int


WebhookSecret = str


class ShiftInput(TypedDict):
    by: Duration


class TimelineEvent(TypedDict):
    refType: RefType
    version: int


Times = dict[str, Any]


class AdvanceInput(TypedDict):
    by: NotRequired[Duration | None]
    to: NotRequired[When | None]
    timeline: NotRequired[RefType | None]
    day: NotRequired[int | None]
    time: NotRequired[TimeOfDay | None]
    next: NotRequired[bool | None]
    deliver: NotRequired[Deliver | None]
    timeoutSeconds: NotRequired[int | None]
    reason: NotRequired[Text | None]


class RolloutInput(TypedDict):
    users: NotRequired[Text | None]
    dryRun: NotRequired[bool | None]


class HistoryItem(TypedDict):
    at: Instant
    caller: str | None
    reason: Text | None
    resource: str
    action: str
    deliver: NotRequired[str]
    before: dict[str, Any] | None
    after: dict[str, Any] | None
    version: int


class HeldDate(TypedDict):
    date: CalendarDate
    startsAt: Instant


Pause = TypedDict(
    "Pause",
    {
        "from": CalendarDate,
        "through": CalendarDate | None,
    },
)
UserDate = CalendarDate | Literal["today", "tomorrow"] | Instant


class NowRequest(TypedDict):
    userIds: list[UserId]


class RetryInput(TypedDict):
    since: NotRequired[Bound | None]
    userId: NotRequired[UserId | None]


class SharedClockInput(TypedDict):
    userIds: list[UserId]


class UserSummary(TypedDict):
    userId: UserId


class ContextInput(TypedDict):
    timeZone: NotRequired[Zone]
    locale: NotRequired[Locale | None]
    weekStart: NotRequired[WeekStart | None]
    dayStart: NotRequired[TimeOfDay | None]
    times: NotRequired[TimesInput | None]
    hourCycle: NotRequired[HourCycle | None]
    metadata: NotRequired[JsonObject | None]


class SharedClock(TypedDict):
    name: Name
    userIds: list[UserId]
    version: int
    updatedAt: Instant


class TemplateSummary(TypedDict):
    name: Name
    title: Text | None
    days: int | None
    version: int
    updatedAt: Instant


class Webhook(TypedDict):
    name: Name
    url: str
    users: str
    exceptUsers: NotRequired[str]
    timelines: list[RefType] | None
    maxLateSeconds: int
    concurrency: NotRequired[int]
    headerNames: NotRequired[list[str]]
    disabled: bool
    version: int
    updatedAt: Instant


class SkippedEvent(TypedDict):
    uid: EntryId
    title: str | None
    reason: str


class Delivery(TypedDict):
    id: str
    webhook: Name
    userId: UserId
    refType: RefType
    entryId: EntryId
    at: Instant
    plannedAt: NotRequired[Instant]
    until: NotRequired[Instant]
    day: int | None
    title: str | None
    status: DeliveryStatus
    reason: NotRequired[str]
    attempts: int
    reachedAt: Instant
    sentAt: NotRequired[Instant]
    latenessMs: int | None
    retryAt: Instant | None
    lastStatus: int | None
    lastError: str | None
    lastReply: NotRequired[str]


class DeliveryCount(TypedDict):
    status: DeliveryStatus
    reason: NotRequired[str]
    count: int


class EntryOverride(TypedDict):
    recurrenceId: Instant
    at: Instant
    until: Instant | None
    allDay: bool
    timeZone: NotRequired[EntryZone]
    title: Text | None
    data: JsonObject | None


class OverrideInput(TypedDict):
    recurrenceId: When
    at: NotRequired[Bound | None]
    until: NotRequired[Bound | None]
    allDay: NotRequired[bool | None]
    timeZone: NotRequired[EntryZone | None]
    title: NotRequired[Text | None]
    data: NotRequired[JsonObject | None]


class Now(TypedDict):
    userId: UserId
    now: Instant
    epochMs: int
    local: str
    timeZone: Zone
    locale: Locale | None
    date: CalendarDate
    dateHeld: NotRequired[bool]
    dayStartsAt: Instant
    dayEndsAt: Instant
    offsetMs: int
    rate: Rate
    realNow: Instant


class Offset(TypedDict):
    userId: UserId
    offsetMs: int
    rate: Rate
    anchoredAt: Instant | None
    expiry: Expiry | None
    expiresAt: Instant | None
    version: int
    updatedAt: Instant | None
    clock: NotRequired[Name]


OffsetChange = TypedDict(
    "OffsetChange",
    {
        "at": Instant,
        "action": Action,
        "deliver": NotRequired[str],
        "caller": str | None,
        "reason": Text | None,
        "from": Instant,
        "to": Instant,
        "rate": Rate,
        "expiresAt": Instant | None,
        "version": int,
    },
)


class OffsetInput(TypedDict):
    offsetMs: NotRequired[int | None]
    at: NotRequired[When | None]
    rate: NotRequired[Rate | None]
    expiry: NotRequired[ExpiryInput | None]
    reason: NotRequired[Text | None]
    anchoredAt: NotRequired[Instant | None]


class OffsetPatch(TypedDict):
    rate: NotRequired[Rate | None]
    expiry: NotRequired[ExpiryInput | None]
    reason: NotRequired[Text | None]


class ProgrammeDay(TypedDict):
    dayIndex: int
    status: ProgrammeStatus
    remainingDays: int | None
    date: CalendarDate
    dayStartsAt: Instant
    dayEndsAt: Instant
    lastDate: CalendarDate | None
    endsAt: Instant | None


class ScheduleItem(TypedDict):
    id: EntryId
    day: NotRequired[int]
    fromEnd: NotRequired[int]
    time: NotRequired[TimeOfDay]
    follows: NotRequired[str]
    randomWithin: NotRequired[Duration]
    everyDays: NotRequired[int]
    everyMonths: NotRequired[int]
    lastDay: NotRequired[int]
    weekdays: NotRequired[list[Weekday]]
    openDays: NotRequired[int]
    openFor: NotRequired[Duration]
    openUntil: NotRequired[TimeOfDay]
    title: NotRequired[Text]
    data: NotRequired[JsonObject]


class ScheduleItemInput(TypedDict):
    id: EntryId
    day: NotRequired[int | None]
    fromEnd: NotRequired[int | None]
    time: NotRequired[TimeOfDay | None]
    follows: NotRequired[str | None]
    randomWithin: NotRequired[Duration | None]
    everyDays: NotRequired[int | None]
    everyMonths: NotRequired[int | None]
    lastDay: NotRequired[int | None]
    weekdays: NotRequired[list[Weekday] | None]
    openDays: NotRequired[int | None]
    openFor: NotRequired[Duration | None]
    openUntil: NotRequired[TimeOfDay | None]
    title: NotRequired[Text | None]
    data: NotRequired[JsonObject | None]


class WebhookInput(TypedDict):
    url: Text
    users: NotRequired[Text | None]
    exceptUsers: NotRequired[Text | None]
    timelines: NotRequired[list[RefType] | None]
    maxLateSeconds: NotRequired[int | None]
    concurrency: NotRequired[int | None]
    headers: NotRequired[dict[str, Any] | None]
    secret: NotRequired[WebhookSecret | None]
    headerNames: NotRequired[list[str] | None]


class Context(TypedDict):
    userId: UserId
    timeZone: Zone
    locale: Locale | None
    weekStart: WeekStart
    dayStart: TimeOfDay
    times: NotRequired[Times]
    hourCycle: HourCycle | None
    metadata: JsonObject
    version: int
    updatedAt: Instant


class EarlierZone(TypedDict):
    timeZone: Zone
    dayStart: TimeOfDay
    times: NotRequired[Times]
    until: Instant


class UserHistoryPage(TypedDict):
    items: list[HistoryItem]
    nextCursor: str | None


PauseInput = TypedDict(
    "PauseInput",
    {
        "from": NotRequired[UserDate | None],
    },
)


class ResumeInput(TypedDict):
    on: NotRequired[UserDate | None]


class UserPage(TypedDict):
    items: list[UserSummary]
    nextCursor: str | None


class SharedClockPage(TypedDict):
    items: list[SharedClock]
    nextCursor: str | None


class TemplatePage(TypedDict):
    items: list[TemplateSummary]
    nextCursor: str | None


class WebhookPage(TypedDict):
    items: list[Webhook]
    nextCursor: str | None


class WebhookWithSecret(TypedDict):
    name: Name
    url: str
    users: str
    exceptUsers: NotRequired[str]
    timelines: list[RefType] | None
    maxLateSeconds: int
    concurrency: NotRequired[int]
    headerNames: NotRequired[list[str]]
    disabled: bool
    version: int
    updatedAt: Instant
    secret: WebhookSecret


class LeftOut(TypedDict):
    todos: int
    alarms: int
    cancelled: int
    superseded: int
    longDescriptions: int
    other: int
    ends: NotRequired[int]
    ruleParts: NotRequired[int]
    longTitles: NotRequired[int]
    skipped: NotRequired[list[SkippedEvent]]


class DeliveryPage(TypedDict):
    items: list[Delivery]
    nextCursor: str | None


class WebhookHealth(TypedDict):
    pending: int
    oldestPendingSeconds: int | None
    last24Hours: list[DeliveryCount]
    lastSuccessAt: Instant | None
    lastErrorAt: Instant | None
    lastError: str | None
    backingOff: bool
    disabled: bool


class Entry(TypedDict):
    id: EntryId
    at: Instant
    until: Instant | None
    title: Text | None
    data: JsonObject
    openFor: NotRequired[Duration]
    timeZone: NotRequired[EntryZone]
    allDay: NotRequired[bool]
    rrule: NotRequired[RecurrenceRule]
    wallTime: NotRequired[TimeOfDay]
    calendarDays: NotRequired[int]
    exdates: NotRequired[list[Instant]]
    rdates: NotRequired[list[Instant]]
    overrides: NotRequired[list[EntryOverride]]
    recurrenceId: NotRequired[Instant]
    day: NotRequired[int]
    plannedAt: NotRequired[Instant]


class EntryInput(TypedDict):
    id: NotRequired[EntryId | None]
    at: Bound
    until: NotRequired[Bound | None]
    openFor: NotRequired[Duration | None]
    title: NotRequired[Text | None]
    data: NotRequired[JsonObject | None]
    timeZone: NotRequired[EntryZone | None]
    allDay: NotRequired[bool | None]
    rrule: NotRequired[RecurrenceRule | None]
    wallTime: NotRequired[TimeOfDay | None]
    calendarDays: NotRequired[int | None]
    exdates: NotRequired[list[When] | None]
    rdates: NotRequired[list[When] | None]
    overrides: NotRequired[list[OverrideInput] | None]


class NowList(TypedDict):
    items: list[Now]


Advanced = TypedDict(
    "Advanced",
    {
        "userId": UserId,
        "offsetMs": int,
        "rate": Rate,
        "anchoredAt": Instant | None,
        "expiry": Expiry | None,
        "expiresAt": Instant | None,
        "version": int,
        "updatedAt": Instant | None,
        "clock": NotRequired[Name],
        "from": Instant,
        "to": Instant,
        "deliveries": NotRequired[int],
    },
)


class OffsetPage(TypedDict):
    items: list[Offset]
    nextCursor: str | None


class HistoryPage(TypedDict):
    items: list[OffsetChange]
    nextCursor: str | None


class TemplateUser(TypedDict):
    dayIndex: int
    status: ProgrammeStatus
    remainingDays: int | None
    date: CalendarDate
    dayStartsAt: Instant
    dayEndsAt: Instant
    lastDate: CalendarDate | None
    endsAt: Instant | None
    userId: UserId
    refType: RefType
    version: int


class Template(TypedDict):
    name: Name
    title: Text | None
    days: int | None
    version: int
    updatedAt: Instant
    schedule: list[ScheduleItem]


class TimelineHead(TypedDict):
    userId: UserId
    refType: RefType
    title: Text | None
    timeZone: Zone | None
    startDate: CalendarDate | None
    days: int | None
    pauses: list[Pause]
    metadata: NotRequired[JsonObject]
    seed: NotRequired[Text]
    template: NotRequired[Name]
    templateVersions: NotRequired[list[TemplateVersion]]
    version: int
    updatedAt: Instant | None
    schedule: NotRequired[list[ScheduleItem]]


class TemplateInput(TypedDict):
    title: NotRequired[Text | None]
    days: NotRequired[int | None]
    schedule: NotRequired[list[ScheduleItemInput] | None]


class UserHead(TypedDict):
    userId: UserId
    context: Context | None
    offset: Offset
    heldDate: NotRequired[HeldDate]
    zoneChanges: NotRequired[list[EarlierZone]]


class DueEntry(TypedDict):
    id: EntryId
    at: Instant
    until: Instant | None
    title: Text | None
    data: JsonObject
    openFor: NotRequired[Duration]
    timeZone: NotRequired[EntryZone]
    allDay: NotRequired[bool]
    rrule: NotRequired[RecurrenceRule]
    wallTime: NotRequired[TimeOfDay]
    calendarDays: NotRequired[int]
    exdates: NotRequired[list[Instant]]
    rdates: NotRequired[list[Instant]]
    overrides: NotRequired[list[EntryOverride]]
    recurrenceId: NotRequired[Instant]
    day: NotRequired[int]
    plannedAt: NotRequired[Instant]
    refType: RefType


class EntryPage(TypedDict):
    items: list[Entry]
    nextCursor: str | None


class ReachedEntry(TypedDict):
    id: EntryId
    at: Instant
    until: Instant | None
    title: Text | None
    data: JsonObject
    openFor: NotRequired[Duration]
    timeZone: NotRequired[EntryZone]
    allDay: NotRequired[bool]
    rrule: NotRequired[RecurrenceRule]
    wallTime: NotRequired[TimeOfDay]
    calendarDays: NotRequired[int]
    exdates: NotRequired[list[Instant]]
    rdates: NotRequired[list[Instant]]
    overrides: NotRequired[list[EntryOverride]]
    recurrenceId: NotRequired[Instant]
    day: NotRequired[int]
    plannedAt: NotRequired[Instant]
    refType: RefType
    userId: UserId
    shifted: NotRequired[bool]


class VersionedEntry(TypedDict):
    id: EntryId
    at: Instant
    until: Instant | None
    title: Text | None
    data: JsonObject
    openFor: NotRequired[Duration]
    timeZone: NotRequired[EntryZone]
    allDay: NotRequired[bool]
    rrule: NotRequired[RecurrenceRule]
    wallTime: NotRequired[TimeOfDay]
    calendarDays: NotRequired[int]
    exdates: NotRequired[list[Instant]]
    rdates: NotRequired[list[Instant]]
    overrides: NotRequired[list[EntryOverride]]
    recurrenceId: NotRequired[Instant]
    day: NotRequired[int]
    plannedAt: NotRequired[Instant]
    version: int
    updatedAt: Instant


class TimelineInput(TypedDict):
    title: NotRequired[Text | None]
    timeZone: NotRequired[Zone | None]
    startDate: NotRequired[UserDate | None]
    days: NotRequired[int | None]
    pauses: NotRequired[list[Pause] | None]
    metadata: NotRequired[JsonObject | None]
    seed: NotRequired[Text | None]
    template: NotRequired[Name | None]
    schedule: NotRequired[list[ScheduleItemInput] | None]
    entries: NotRequired[list[EntryInput] | None]
    refType: NotRequired[RefType | None]
    templateVersions: NotRequired[list[TemplateVersion] | None]
    leftOut: NotRequired[dict[str, Any]]


class TemplateUserPage(TypedDict):
    items: list[TemplateUser]
    nextCursor: str | None


class Timeline(TypedDict):
    userId: UserId
    refType: RefType
    title: Text | None
    timeZone: Zone | None
    startDate: CalendarDate | None
    days: int | None
    pauses: list[Pause]
    metadata: NotRequired[JsonObject]
    seed: NotRequired[Text]
    template: NotRequired[Name]
    templateVersions: NotRequired[list[TemplateVersion]]
    version: int
    updatedAt: Instant | None
    schedule: NotRequired[list[ScheduleItem]]
    entries: list[Entry]


class TimelineSummary(TypedDict):
    userId: UserId
    refType: RefType
    title: Text | None
    timeZone: Zone | None
    startDate: CalendarDate | None
    days: int | None
    pauses: list[Pause]
    metadata: NotRequired[JsonObject]
    seed: NotRequired[Text]
    template: NotRequired[Name]
    templateVersions: NotRequired[list[TemplateVersion]]
    version: int
    updatedAt: Instant | None
    schedule: NotRequired[list[ScheduleItem]]
    entryCount: int
    hasSchedule: NotRequired[bool]


class DuePage(TypedDict):
    items: list[DueEntry]
    nextCursor: str | None


class WebhookEvent(TypedDict):
    type: str
    timestamp: Instant
    data: ReachedEntry


class UserInput(TypedDict):
    context: NotRequired[ContextInput | None]
    offset: NotRequired[OffsetInput | None]
    heldDate: NotRequired[HeldDate | None]
    zoneChanges: NotRequired[list[EarlierZone] | None]
    timelines: NotRequired[list[TimelineInput] | None]


class ImportedTimeline(TypedDict):
    userId: UserId
    refType: RefType
    title: Text | None
    timeZone: Zone | None
    startDate: CalendarDate | None
    days: int | None
    pauses: list[Pause]
    metadata: NotRequired[JsonObject]
    seed: NotRequired[Text]
    template: NotRequired[Name]
    templateVersions: NotRequired[list[TemplateVersion]]
    version: int
    updatedAt: Instant | None
    schedule: NotRequired[list[ScheduleItem]]
    entries: list[Entry]
    leftOut: LeftOut


class User(TypedDict):
    userId: UserId
    context: Context | None
    offset: Offset
    heldDate: NotRequired[HeldDate]
    zoneChanges: NotRequired[list[EarlierZone]]
    timelines: list[Timeline]


class TimelinePage(TypedDict):
    items: list[TimelineSummary]
    nextCursor: str | None
