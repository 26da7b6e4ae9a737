"""The requests that make every kind of row, and those whose replies are recorded.

A release that stores or serves something new adds requests here. No reply may depend on the day
it is asked for, so ask the time only of frozen clocks. Dates are in the past, where the rules of
zones no longer change. Read no log with a pending delivery, since the service goes on trying it.
"""

import base64
import json
from urllib.parse import quote

from .replies import Request


def user(user_id: str) -> str:
    return f"/v1/users/{quote(user_id, safe='')}"


def get(path: str) -> Request:
    return {"method": "GET", "path": path}


def write(method: str, path: str, body: object = "", key: str | None = None) -> Request:
    """A body that is a string is sent as it is."""
    text = body if isinstance(body, str) else json.dumps(body, ensure_ascii=False)
    request: Request = {"method": method, "path": path, "body": text}
    if key:
        request["headers"] = {"Idempotency-Key": key}
    return request


NINETY_YEARS = 90 * 365 * 86_400
TRIAL, FLYER, FAST, RESET = map(user, ["qa-trial", "qa-flyer", "qa-fast", "qa-reset"])
IDLE, MAX, BOTH, AHEAD = map(user, ["qa-idle", "qa-max", "qa-both", "qa-ahead"])
ENROLLED, ENDED, PAUSED, COPY = map(user, ["qa-enrolled", "qa-ended", "qa-paused", "qa-copy"])
PATIENT, CARER, LEAVER = map(user, ["qa-patient", "qa-carer", "qa-leaver"])
SENT, GONE, WAITING, LATE = map(user, ["hook-sent", "hook-gone", "hook-waiting", "hook-late"])
SLEEPER = user("hook-other-sleeper")
MOVED, BEHIND, REPLACED = map(user, ["qa-moved", "qa-behind", "qa-replaced"])
AWKWARD_IDS = ["a/b:c d+e%2F?#", 'O\'Neil "x" \\ {y},', "사용자-🕰", "x" * 256]
AWKWARD_JSON = (
    r'{"z":"\u0000","a":1e100000,"big":123456789012345678901234567890,"exact":1.10,'
    r'"nested":{"list":[null,true,"한\n"]}}'
)
FROZEN = {"at": "2025-03-28 06:00", "rate": 0}

PROGRAMME = {
    "title": "A trial",
    "startDate": "2025-03-01",
    "days": 30,
    "pauses": [{"from": "2025-03-10", "through": "2025-03-12"}],
    "entries": [
        {"id": "plain", "at": "2025-03-02 09:00"},
        {"id": "same-time", "at": "2025-03-02 09:00", "title": "Semi; colon, 한\nline"},
        {"id": "span", "at": "2025-03-05T01:00:00.123Z", "until": "2025-03-06T02:00:00Z"},
        {"id": "all-day", "at": "2025-03-20", "until": "2025-03-22", "allDay": True},
        {"id": "before-1970", "at": "1969-07-20T20:17:00Z", "data": {"location": "Moon"}},
        {"id": "last", "at": "2025-04-02 09:00"},
    ],
}

SERIES = {
    "timeZone": "Europe/Berlin",
    "entries": [
        {
            "id": "diary",
            "at": "2025-03-25 21:00",
            "until": "2025-03-25 21:30",
            "rrule": "FREQ=DAILY;COUNT=8",
            "exdates": ["2025-03-27"],
            "rdates": ["2025-04-10"],
            "overrides": [
                {"recurrenceId": "2025-03-29", "at": "2025-03-29 18:00", "title": "Early"},
                {"recurrenceId": "2025-03-31", "data": {"mood": 3}},
            ],
        },
        # It starts in a DST gap, which gives it a `wallTime`.
        {
            "id": "gap",
            "at": "2025-03-09 02:30",
            "timeZone": "America/New_York",
            "rrule": "FREQ=WEEKLY;UNTIL=20250324T000000Z",
        },
        {"id": "endless", "at": "2025-01-31", "allDay": True, "rrule": "FREQ=MONTHLY"},
        {"id": "dates-only", "at": "2025-03-03 08:00", "rdates": ["2025-03-04 10:00"]},
    ],
}

PLAN, MONTH_ENDS = "/v1/templates/plan", "RSCALE=GREGORIAN;FREQ=MONTHLY;SKIP=BACKWARD"
COURSE, AMENDED = "/v1/templates/course", "/v1/templates/amended"
DIARY = {"id": "diary", "time": "07:30", "everyDays": 1, "title": "Diary"}
WALK = {"id": "walk", "time": "18:00", "everyDays": 1, "weekdays": ["monday"], "lastDay": 12}
SURVEY = {"id": "survey", "day": 10, "openDays": 3, "data": {"form": "한"}}
WINDOWS = [
    {"id": "wind", "everyDays": 1, "time": "22:00", "follows": "bed-1h", "openFor": "PT1H"},
    {"id": "ask", "everyDays": 1, "time": "04:00", "randomWithin": "PT1H", "openUntil": "05:30"},
]
ENROLMENT = {"template": "course", "startDate": "2025-03-25"}

# Only the file defines its zone, so the series keeps it as a POSIX TZ string.
CALENDAR = """\
BEGIN:VCALENDAR
VERSION:2.0
PRODID:-//TimeMachine//Release checks//EN
BEGIN:VTIMEZONE
TZID:Office time
BEGIN:STANDARD
DTSTART:19701025T030000
RRULE:FREQ=YEARLY;BYMONTH=10;BYDAY=-1SU
TZOFFSETFROM:+0230
TZOFFSETTO:+0130
END:STANDARD
BEGIN:DAYLIGHT
DTSTART:19700329T020000
RRULE:FREQ=YEARLY;BYMONTH=3;BYDAY=-1SU
TZOFFSETFROM:+0130
TZOFFSETTO:+0230
END:DAYLIGHT
END:VTIMEZONE
BEGIN:VEVENT
UID:meeting@example.com
DTSTART;TZID=Office time:20250324T100000
DURATION:PT45M
RRULE:FREQ=WEEKLY;COUNT=3
SUMMARY:Meeting
DESCRIPTION:Bring notes\\, please
LOCATION:Room 1
END:VEVENT
BEGIN:VEVENT
DTSTART;VALUE=DATE:20250315
SUMMARY:No UID
END:VEVENT
END:VCALENDAR
""".replace("\n", "\r\n")


def webhooks(host: str) -> list[Request]:
    """These come before `WRITES`. `host` is that of an `endpoint`, which only a recording may call."""

    def put(name: str, path: str, **fields: object) -> Request:
        return write("PUT", f"/v1/webhooks/{name}", {"url": f"http://{host}/{path}", **fields})

    def secret(text: bytes) -> str:
        return f"whsec_{base64.b64encode(text).decode()}"

    app = {"users": "hook-sent,hook-other-*", "timelines": ["daily"], "maxLateSeconds": 3600}
    return [
        put("app", "200", **app, secret=secret(b"the secret before a rotation")),
        put("app", "200", **app, secret=secret(b"the secret after a rotation")),
        put("gone", "410", users="hook-gone", concurrency=8, headers={"X-Key": "for the gateway"}),
        put("failing", "503", users="hook-waiting"),
        # While the first delivery waits for its answer, the second becomes too late.
        put("slow", "slow", users="hook-late", exceptUsers="qa-*", maxLateSeconds=1),
        # A queue has a row only until its first attempts are made, and these never end.
        put("silent", "silent", users="hook-waiting"),
    ]


# Those with an Idempotency-Key are also repeated on the stored data, and those replies recorded.
WRITES = [
    write(
        "PUT",
        f"{TRIAL}/context",
        '{"timeZone":"Asia/Seoul","locale":"ko-KR","weekStart":"sunday","dayStart":"04:00",'
        f'"hourCycle":"h23","metadata":{AWKWARD_JSON}}}',
    ),
    write("PUT", f"{TRIAL}/offset", {"at": "2025-03-01 09:00", "rate": 0, "reason": "Day 1"}),
    write("POST", f"{TRIAL}/offset/advance", {"by": "28d"}, key="advance-once"),
    write("PUT", f"{TRIAL}/timelines/trial", PROGRAMME),
    write("POST", f"{TRIAL}/timelines/trial/entries/last/shift", {"by": "PT10M"}, key="shift-once"),
    write(
        "PUT",
        f"{TRIAL}/timelines/trial/entries/a%2Fb%20%ED%95%9C",
        f'{{"at":"2025-03-07 12:00","data":{AWKWARD_JSON}}}',
    ),
    write("PUT", f"{TRIAL}/timelines/series", SERIES),
    write("PUT", f"{TRIAL}/timelines/imported/calendar.ics", CALENDAR),
    write("PUT", f"{TRIAL}/timelines/empty", {}),
    # It is the 28th in Seoul and the 27th in Berlin, so the flight holds the day.
    write("PUT", f"{FLYER}/context", {"timeZone": "Asia/Seoul"}),
    write("PUT", f"{FLYER}/offset", FROZEN),
    write("PATCH", f"{FLYER}/context", {"timeZone": "Europe/Berlin"}),
    write("PUT", f"{FAST}/offset", {"offsetMs": -86_400_000, "rate": 60}),
    write("PUT", f"{AHEAD}/offset", {"offsetMs": 2_419_200_000}),
    write("PUT", f"{IDLE}/offset", {**FROZEN, "expiry": {"idleSeconds": NINETY_YEARS}}),
    write("POST", f"{IDLE}/offset/touch", key="touch-once"),
    write("PUT", f"{MAX}/offset", {**FROZEN, "expiry": {"maxSeconds": NINETY_YEARS}}),
    write(
        "PUT",
        f"{BOTH}/offset",
        {**FROZEN, "expiry": {"idleSeconds": NINETY_YEARS, "maxSeconds": NINETY_YEARS - 60}},
    ),
    # A history with every action.
    write("PUT", f"{RESET}/offset", FROZEN),
    write("POST", f"{RESET}/offset/advance", {"by": "-PT90M", "reason": "Back"}),
    write("PATCH", f"{RESET}/offset", {"rate": 0.5}),
    write("DELETE", f"{RESET}/offset?reason=Done"),
    # A rollout that moves two users, one of them paused, and leaves an ended programme alone.
    write("PUT", COURSE, {"title": "A course", "days": 14, "schedule": [DIARY, WALK]}),
    write("PUT", "/v1/templates/unused", {"schedule": [SURVEY]}),
    *(write("PUT", f"{who}/offset", FROZEN) for who in [ENROLLED, ENDED, PAUSED]),
    write("PUT", f"{ENROLLED}/context", {"timeZone": "Asia/Seoul"}),
    write("PUT", f"{ENROLLED}/timelines/course", ENROLMENT),
    write("PATCH", f"{ENROLLED}/context", {"timeZone": "Asia/Dubai"}),
    write("PUT", f"{ENDED}/timelines/course", {**ENROLMENT, "startDate": "2025-03-01"}),
    write(
        "PUT", f"{PAUSED}/timelines/course", {**ENROLMENT, "schedule": [{**DIARY, "time": "08:15"}]}
    ),
    write("POST", f"{PAUSED}/timelines/course/pause", {}, key="pause-once"),
    write("POST", f"{PAUSED}/timelines/course/resume", {"on": "2025-04-02"}),
    # Large enough to be kept in chunks, and with a kept reply that shows an entry as it was.
    write("PUT", f"{PAUSED}/timelines/large", {**PROGRAMME, "metadata": {"note": "long " * 600}}),
    write("POST", f"{PAUSED}/timelines/large/pause", {}, key="large-once"),
    write("DELETE", f"{PAUSED}/timelines/large/entries/last"),
    write("PUT", COURSE, {"title": "A longer course", "days": 16, "schedule": [DIARY, SURVEY]}),
    write("POST", f"{COURSE}/rollout?reason=Longer"),
    # A subscription, with a rollout that is confined to it.
    write("PUT", PLAN, {"days": 14, "schedule": [{"id": "renew", "fromEnd": 1, "everyMonths": 1}]}),
    write("PUT", f"{ENDED}/timelines/plan", {"template": "plan", "startDate": "2025-01-17"}),
    write("PUT", f"{ENDED}/timelines/plan/entries/rent", {"at": "2025-01-31", "rrule": MONTH_ENDS}),
    write("POST", f"{PLAN}/rollout", {"users": "qa-*"}),
    write("PUT", COPY, {"context": {"timeZone": "Europe/Berlin"}, "offset": FROZEN}),
    # A shared clock that one user has left.
    write("PUT", f"{PATIENT}/offset", FROZEN),
    write("PUT", f"{CARER}/context", {"timeZone": "Asia/Seoul"}),
    write("PUT", "/v1/clocks/ward", {"userIds": ["qa-patient", "qa-carer", "qa-leaver"]}),
    write("PUT", "/v1/clocks/ward", {"userIds": ["qa-patient", "qa-carer"]}),
    write("POST", f"{CARER}/offset/advance", {"by": "PT2H"}, key="advance-both-once"),
    # Whole users whose PUT sets, keeps or resets a clock, on their own and on a shared one.
    write("PUT", REPLACED, {"context": {"timeZone": "Asia/Seoul"}}),
    write("PUT", f"{REPLACED}?reason=Nul%00", {"offset": {**FROZEN, "rate": 0.5}}),
    write("PUT", REPLACED, {}),
    write("PUT", PATIENT, {}),
    write("PUT", PATIENT, {"context": {"timeZone": "UTC"}}),
    write("PUT", PATIENT, {"offset": FROZEN}),
    # Deliveries that are delivered, failed, skipped, waiting for a retry and for a first attempt.
    *(write("PUT", f"{who}/offset", FROZEN) for who in [SENT, GONE, WAITING, LATE]),
    *(
        write("PUT", f"{who}/timelines/daily", {"startDate": "today", "schedule": [DIARY]})
        for who in [SENT, GONE, WAITING, LATE]
    ),
    write("POST", f"{SENT}/offset/advance", {"by": "3d", "deliver": "step"}, key="step-once"),
    write("POST", f"{GONE}/offset/advance", {"by": "1d"}),
    write("POST", f"{WAITING}/offset/advance", {"by": "10d"}),
    write("POST", f"{LATE}/offset/advance", {"by": "2d"}),
    # A row that is closed, and one whose time a new bedtime has jumped over.
    write("PUT", SLEEPER, {"context": {"timeZone": "UTC", "times": {"bed": "23:45"}}}),
    write("PUT", f"{SLEEPER}/offset", FROZEN),
    write(
        "PUT",
        f"{SLEEPER}/timelines/daily",
        {"startDate": "today", "seed": "한", "schedule": WINDOWS},
    ),
    write("PUT", f"{SLEEPER}/timelines/daily/entries/e", {"at": "2025-04-01", "openFor": "30m"}),
    write("POST", f"{SLEEPER}/offset/advance", {"to": "2025-03-28 22:10"}),
    write("PATCH", f"{SLEEPER}/context", {"times": {"bed": "23:00"}}),
    # For the rollout that is left under way.
    write("PUT", AMENDED, {"days": 7, "schedule": [DIARY]}),
    *(write("PUT", f"{who}/offset", FROZEN) for who in [MOVED, BEHIND]),
    *(
        write("PUT", f"{who}/timelines/amended", {**ENROLMENT, "template": "amended"})
        for who in [MOVED, BEHIND]
    ),
    write("PUT", AMENDED, {"days": 7, "schedule": [{**DIARY, "time": "08:00"}]}),
]

# The recording lets this move one user, and stops the service before it has moved `BEHIND`.
UNFINISHED_ROLLOUT = write("POST", f"{AMENDED}/rollout?reason=Later")

# These come last, and stay in the outbox: one for each kind of cached key. Each takes a second.
UNSETTLED = user("outbox:{a/b} 한")
OUTBOX_WRITES = [
    write("PUT", f"{UNSETTLED}/context", {"timeZone": "Asia/Seoul"}),
    write("PUT", f"{UNSETTLED}/offset", FROZEN),
    write("PUT", f"{UNSETTLED}/timelines/t/entries/e", {"at": "2025-03-01"}),
    # What a deleted timeline leaves is cleared after a minute, so this comes last too.
    write("PUT", f"{UNSETTLED}/timelines/deleted", {}),
    write("DELETE", f"{UNSETTLED}/timelines/deleted"),
]

SPAN = "from=2025-03-01&to=2025-05-01"

# A list is followed through all its pages, which records its cursors too.
READS = [
    *(get(f"{who}/context") for who in [TRIAL, FLYER, FAST]),
    *(get(f"{who}/offset") for who in [TRIAL, FLYER, FAST, AHEAD, IDLE, MAX, BOTH, RESET]),
    *(get(f"{who}/now") for who in [TRIAL, FLYER, IDLE, MAX, BOTH]),
    write("POST", "/v1/now", {"userIds": ["qa-trial", "qa-flyer", *AWKWARD_IDS]}),
    get(f"{TRIAL}/offset/history"),
    get(f"{RESET}/offset/history?limit=3"),
    get("/v1/offsets?limit=4"),
    get("/v1/offsets?prefix=qa-f"),
    get(f"{TRIAL}/timelines?limit=3"),
    get(f"{TRIAL}/timelines/trial/day"),
    get(f"{TRIAL}/timelines/trial/entries?limit=2"),
    get(f"{TRIAL}/timelines/trial/entries?after=now-P10D&through=now"),
    get(f"{TRIAL}/timelines/trial/entries/a%2Fb%20%ED%95%9C"),
    get(f"{TRIAL}/timelines/trial/entries/missing"),
    get(f"{TRIAL}/timelines/series/entries?{SPAN}&limit=6"),
    get(f"{TRIAL}/timelines/series/entries?{SPAN}&limit=9&order=desc"),
    get(f"{TRIAL}/timelines/series/entries/diary"),
    get(f"{TRIAL}/timelines/imported/entries?{SPAN}"),
    get(f"{TRIAL}/due?limit=8"),
    *(get(f"{UNSETTLED}/{what}") for what in ["context", "offset", "timelines/t", "due"]),
    get("/v1/templates?limit=1"),
    get(COURSE),
    get(f"{COURSE}/rollout"),
    get(f"{COURSE}/users?limit=2"),
    get(f"{PLAN}/rollout"),
    get(f"{ENDED}/timelines/plan/entries?through=2025-06-01"),
    get("/v1/templates/unused/rollout"),
    get("/v1/users?prefix=qa-&limit=8"),
    *(get(who) for who in [ENROLLED, PAUSED, COPY, CARER]),
    *(get(f"{who}/history?limit=3") for who in [ENROLLED, PAUSED]),
    get("/v1/clocks"),
    get("/v1/clocks/ward"),
    *(get(f"{who}/{what}") for who in [PATIENT, CARER, LEAVER] for what in ["offset", "now"]),
    get("/v1/webhooks?limit=3"),
    *(get(f"/v1/webhooks/{name}") for name in ["app", "gone"]),
    get("/v1/webhooks/app/deliveries?limit=2"),
    get("/v1/webhooks/gone/deliveries?status=failed"),
    *(get(f"{who}/deliveries") for who in [SENT, GONE, LATE, SLEEPER]),
    *(get(f"{SLEEPER}{what}") for what in ["", "/due"]),
    get(f"{AMENDED}/rollout"),
    *(get(f"{who}/timelines/amended/entries?{SPAN}") for who in [MOVED, BEHIND]),
    *(
        get(f"{who}/{history}?limit=2")
        for who in [IDLE, COPY, REPLACED, PATIENT, CARER, LEAVER, SENT]
        for history in ["offset/history", "history"]
    ),
]

for who in [ENROLLED, ENDED, PAUSED]:
    READS += [get(f"{who}/timelines/course{end}") for end in ["", "/day", f"/entries?{SPAN}"]]

for timeline in ["trial", "series", "imported", "empty"]:
    READS += [get(f"{TRIAL}/timelines/{timeline}{end}") for end in ["", "/calendar.ics"]]

for who in map(user, AWKWARD_IDS):
    WRITES += [
        write("PUT", f"{who}/context", {"timeZone": "Asia/Calcutta"}),
        write("PUT", f"{who}/offset", FROZEN),
        write("PUT", f"{who}/timelines/A.b_c-1/entries/e", {"at": "2025-03-01"}),
    ]
    READS += [get(f"{who}/{what}") for what in ["context", "timelines/A.b_c-1", "due"]]
