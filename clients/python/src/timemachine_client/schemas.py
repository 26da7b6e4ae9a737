"""The bodies of requests and replies. generate.py writes this file from openapi.yaml."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta, timezone
from typing import Any, Literal, NotRequired, TypedDict
from uuid import UUID
from zoneinfo import ZoneInfo

Action = Literal["set", "adjust", "advance", "reset"]
Duration = str
DurationLike = Duration | timedelta
When = str
WhenLike = When | date
RefType = str
TimeOfDay = str
TimeOfDayLike = TimeOfDay | time
Deliver = Literal["after", "step", "none"]
Text = str
Instant = str
InstantLike = Instant | datetime
Bound = str
BoundLike = Bound | date
CalendarDate = str
CalendarDateLike = CalendarDate | date
UserId = str
UserIdLike = UserId | int | UUID
Zone = str
ZoneLike = Zone | ZoneInfo | timezone
Locale = str
WeekStart = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
HourCycle = Literal["h11", "h12", "h23", "h24"]
JsonObject = dict[str, Any]
TimesInput = dict[str, Any]
Name = str
EntryId = str
EntryIdLike = EntryId | int | UUID
DeliveryStatus = Literal["pending", "delivered", "failed", "skipped"]
EntryZone = str
EntryZoneLike = EntryZone | ZoneInfo | timezone
RecurrenceRule = str


class Expiry(TypedDict):
    idleSeconds: int | None
    maxSeconds: int | None


class ExpiryInput(TypedDict):
    idleSeconds: NotRequired[int | None | timedelta]
    maxSeconds: NotRequired[int | None | timedelta]


class Health(TypedDict):
    status: str


Rate = float
Order = Literal["asc", "desc"]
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


class Right(TypedDict):
    allowed: bool
    detail: NotRequired[str]


class Rollout(TypedDict):
    version: int
    edition: int
    done: int
    remaining: int
    users: NotRequired[str]
    dryRun: NotRequired[bool]


Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


class TemplateVersion(TypedDict):
    fromDay: int
    version: int
    edition: NotRequired[int]


WebhookSecret = str


class ShiftInput(TypedDict):
    by: DurationLike


class TimelineEvent(TypedDict):
    refType: RefType
    version: int


Times = dict[str, Any]


class AdvanceInput(TypedDict):
    by: NotRequired[DurationLike | None]
    to: NotRequired[WhenLike | None]
    timeline: NotRequired[RefType | None]
    day: NotRequired[int | None]
    time: NotRequired[TimeOfDayLike | None]
    next: NotRequired[bool | None]
    deliver: NotRequired[Deliver | None]
    timeoutSeconds: NotRequired[int | None | timedelta]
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


UtcOffset = TypedDict(
    "UtcOffset",
    {
        "from": Instant,
        "seconds": int,
    },
)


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
UserDateLike = UserDate | date


class NowRequest(TypedDict):
    userIds: Sequence[UserIdLike]


class RetryInput(TypedDict):
    since: NotRequired[BoundLike | None]
    userId: NotRequired[UserIdLike | None]


class SharedClockInput(TypedDict):
    userIds: Sequence[UserIdLike]


class UserSummary(TypedDict):
    userId: UserId


class ContextInput(TypedDict):
    timeZone: NotRequired[ZoneLike]
    locale: NotRequired[Locale | None]
    weekStart: NotRequired[WeekStart | None]
    dayStart: NotRequired[TimeOfDayLike | None]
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
    edition: int
    updatedAt: Instant


class UserWebhook(TypedDict):
    name: Name
    timelines: list[RefType]
    disabled: bool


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
    hasWindow: NotRequired[bool]
    day: int | None
    date: NotRequired[CalendarDate]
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
    recurrenceId: WhenLike
    at: NotRequired[BoundLike | None]
    until: NotRequired[BoundLike | None]
    allDay: NotRequired[bool | None]
    timeZone: NotRequired[EntryZoneLike | None]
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
    offsetMs: NotRequired[int | None | timedelta]
    at: NotRequired[WhenLike | None]
    rate: NotRequired[Rate | None]
    expiry: NotRequired[ExpiryInput | None]
    reason: NotRequired[Text | None]
    anchoredAt: NotRequired[InstantLike | None]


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


class Rights(TypedDict):
    writeContext: Right
    write: Right
    travel: Right
    writeAll: Right
    admin: Right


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
    id: EntryIdLike
    day: NotRequired[int | None]
    fromEnd: NotRequired[int | None]
    time: NotRequired[TimeOfDayLike | None]
    follows: NotRequired[str | None]
    randomWithin: NotRequired[DurationLike | None]
    everyDays: NotRequired[int | None]
    everyMonths: NotRequired[int | None]
    lastDay: NotRequired[int | None]
    weekdays: NotRequired[list[Weekday] | None]
    openDays: NotRequired[int | None]
    openFor: NotRequired[DurationLike | None]
    openUntil: NotRequired[TimeOfDayLike | None]
    title: NotRequired[Text | None]
    data: NotRequired[JsonObject | None]


class WebhookInput(TypedDict):
    url: Text
    users: NotRequired[Text | None]
    exceptUsers: NotRequired[Text | None]
    timelines: NotRequired[list[RefType] | None]
    maxLateSeconds: NotRequired[int | None | timedelta]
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


class ZoneOffsets(TypedDict):
    timeZone: Zone
    offsets: list[UtcOffset]
    until: Instant


PauseInput = TypedDict(
    "PauseInput",
    {
        "from": NotRequired[UserDateLike | None],
    },
)


class ResumeInput(TypedDict):
    on: NotRequired[UserDateLike | None]
    keepLater: NotRequired[bool | None]


class UserPage(TypedDict):
    items: list[UserSummary]
    nextCursor: str | None


class SharedClockPage(TypedDict):
    items: list[SharedClock]
    nextCursor: str | None


class Copies(TypedDict):
    versions: list[TemplateSummary]


class TemplateEdition(TypedDict):
    name: Name
    title: Text | None
    days: int | None
    version: int
    edition: int
    updatedAt: Instant
    users: int


class TemplatePage(TypedDict):
    items: list[TemplateSummary]
    nextCursor: str | None


class UserWebhooks(TypedDict):
    items: list[UserWebhook]
    others: int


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


class Problem(TypedDict):
    type: str
    title: str
    status: int
    code: str
    detail: str
    field: NotRequired[str]
    delivery: NotRequired[Delivery]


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
    untilNext: NotRequired[bool]


class EntryInput(TypedDict):
    id: NotRequired[EntryIdLike | None]
    at: BoundLike
    until: NotRequired[BoundLike | None]
    openFor: NotRequired[DurationLike | None]
    title: NotRequired[Text | None]
    data: NotRequired[JsonObject | None]
    timeZone: NotRequired[EntryZoneLike | None]
    allDay: NotRequired[bool | None]
    rrule: NotRequired[RecurrenceRule | None]
    wallTime: NotRequired[TimeOfDayLike | None]
    calendarDays: NotRequired[int | None]
    exdates: NotRequired[Sequence[WhenLike] | None]
    rdates: NotRequired[Sequence[WhenLike] | None]
    overrides: NotRequired[list[OverrideInput] | None]


EventData = Now | TimelineEvent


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
    edition: int


class Template(TypedDict):
    name: Name
    title: Text | None
    days: int | None
    version: int
    edition: int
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


class UserZones(TypedDict):
    present: ZoneOffsets
    earlier: list[ZoneOffsets]


class TemplateEditionPage(TypedDict):
    items: list[TemplateEdition]
    nextCursor: str | None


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
    untilNext: NotRequired[bool]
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
    untilNext: NotRequired[bool]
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
    untilNext: NotRequired[bool]
    version: int
    updatedAt: Instant


class TimelineInput(TypedDict):
    title: NotRequired[Text | None]
    timeZone: NotRequired[ZoneLike | None]
    startDate: NotRequired[UserDateLike | None]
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


class CopiesInput(TypedDict):
    versions: list[TemplateInput]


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
