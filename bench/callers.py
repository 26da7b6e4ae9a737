"""The scenes of `bounds` in which one caller takes all they can, and others go on beside them."""

import base64
import json
import random
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from uuid import uuid4

from flood import Flood, run
from parts import minute
from rig import API_KEY, Rig, timed, token
from scene import Scene, scene
from turns import Bench

MIB = 1024 * 1024
USER = "/v1/users/heavy"
TIMELINE = f"{USER}/timelines/t"
# Longer than any wait, so that what is refused after one has come again.
SECONDS = 8
# Of each kind that others make: who, the method, the path and the body.
PROBES = {
    "cached read": ("other", "GET", "/v1/users/other/now", None),
    "write": ("other", "PUT", "/v1/users/other/context", 3000),
    "history": ("other", "GET", "/v1/users/other/history?limit=5", None),
    "large read": ("other", "GET", "/v1/users/other/timelines/t", None),
    "occurrences": ("other", "GET", "/v1/users/other/timelines/series/entries", None),
    "backend's read of them": (None, "GET", f"{USER}/now", None),
}
NOISE = random.Random(1)


def note(length: int = 8000) -> dict[str, str]:
    """Neither server can compress it."""
    return {"note": base64.b64encode(NOISE.randbytes(length * 3 // 4)).decode()}


def encoded(body: object) -> bytes:
    return json.dumps(body, separators=(",", ":")).encode()


def context(length: int) -> dict[str, object]:
    return {"timeZone": "UTC", "metadata": note(length)}


def large_entries(count: int) -> dict[str, object]:
    entries = [{"id": f"e{n}", "at": minute(n), "data": note()} for n in range(count)]
    return {"startDate": "2020-01-01", "entries": entries}


def ask(
    it: Scene, bearer: str, method: str, path: str, body: bytes | None = None
) -> tuple[int, float]:
    headers = {"Authorization": f"Bearer {bearer}", "Idempotency-Key": str(uuid4())}
    return timed(it.service, method, path, body, headers)


def probe(it: Scene, until: float) -> tuple[dict[str, float], int, int]:
    """The median of each kind, how many requests were made, and how many of them were refused."""
    times: dict[str, list[float]] = defaultdict(list)
    refused = 0
    while not times or time.time() < until:
        for kind, (user, method, path, length) in PROBES.items():
            body = encoded(context(length)) if length else None
            status, ms = ask(it, token(user) if user else API_KEY, method, path, body)
            times[kind].append(ms)
            refused += status != 200
            time.sleep(0.005)
    medians = {kind: statistics.median(ms) for kind, ms in times.items()}
    return medians, sum(map(len, times.values())), refused


def beside(it: Scene, *floods: Flood, bearer: str | None = None, scope: str = "") -> None:
    """Measures others in calm, and then beside the floods."""
    it.put("/v1/users/other/timelines/t", large_entries(32))
    series = {"entries": [{"at": minute(0), "rrule": "FREQ=DAILY"}]}
    it.put("/v1/users/other/timelines/series", series)
    calm, _, _ = probe(it, time.time() + 1)
    # In a process of their own, so that they do not slow down the measuring.
    with ProcessPoolExecutor(1) as apart:
        until = time.time() + 1 + SECONDS
        sent = apart.submit(
            run, list(floods), it.service.port, bearer or token("heavy", scope), until
        )
        time.sleep(1)
        busy, count, refused = probe(it, until)
        print(f"  the caller got {dict(sorted(sent.result().items())) or 'no reply'}")
    print("  medians: " + ", ".join(f"{kind} {ms:.1f} ms" for kind, ms in busy.items()))
    worst = max(busy, key=lambda kind: busy[kind] / max(3 * calm[kind], 20))
    print(
        f"= others: {refused} of {count} refused; target 0. Worst median: {worst}, "
        f"{busy[worst]:.1f} ms, in calm {calm[worst]:.1f}; target <= 3 x calm or 20 ms"
    )


def store_history(it: Scene) -> None:
    """Enough for a page of 4 MiB."""
    for _ in range(it.bench.scaled(300)):
        it.put(f"{USER}/context", context(8000))


def store_large(it: Scene) -> None:
    it.put(TIMELINE, large_entries(it.bench.scaled(1900)))


def large_schedule(it: Scene) -> dict[str, object]:
    items = [{"id": f"i{n}", "day": n + 1, "data": note()} for n in range(it.bench.scaled(500))]
    return {"startDate": "2027-03-01", "schedule": items}


def calendar_heads(it: Scene) -> None:
    entries = [{"at": minute(n), "title": f"Reminder {n}"} for n in range(it.bench.scaled(20_000))]
    it.put(TIMELINE, {"entries": entries})
    beside(it, Flood("HEAD", f"{TIMELINE}/calendar.ics", it.bench.scaled(4110)))


def unfinished_contexts(it: Scene) -> None:
    body, count = b"{}".ljust(65_000), it.bench.scaled(1060)
    beside(it, Flood("PUT", f"{USER}/context", count, body, "never finishes"))


def unfinished_timelines(it: Scene) -> None:
    flood = Flood("PUT", TIMELINE, 5, b"{}".ljust(16 * MIB), "never finishes")
    beside(it, flood, scope="time:write")


def history(it: Scene, flood: Callable[[str, str], Flood]) -> None:
    store_history(it)
    beside(it, flood("GET", f"{USER}/history?limit=1000"))


def long_pages(it: Scene, bearer: str | None = None) -> None:
    it.put(TIMELINE, {"entries": [{"at": minute(0), "rrule": "FREQ=DAILY", "data": note()}]})
    beside(it, Flood("GET", f"{TIMELINE}/entries?limit=1000", it.bench.scaled(500)), bearer=bearer)


def slow_pauses(it: Scene) -> None:
    store_large(it)
    flood = Flood("POST", f"{TIMELINE}/pause", it.bench.scaled(122), manner="reads slowly")
    beside(it, flood, scope="time:write")


def imports(it: Scene, event: str, events: int) -> None:
    pieces = (f"BEGIN:VEVENT\nUID:one\nSEQUENCE:{n}\n{event}END:VEVENT\n" for n in range(events))
    file = f"BEGIN:VCALENDAR\n{''.join(pieces)}END:VCALENDAR\n".encode()
    beside(it, Flood("PUT", f"{TIMELINE}/calendar.ics", 3, file), scope="time:write")


def database_mib(it: Scene) -> float:
    return int(it.rig.sql("SELECT pg_database_size(current_database())")) / MIB


def repeats(it: Scene) -> None:
    def twenty(
        label: str, method: str, path: Callable[[int], str], body: Callable[[int], object]
    ) -> None:
        before, bearer = database_mib(it), token("heavy", "time:write")
        statuses = {ask(it, bearer, method, path(n), encoded(body(n)))[0] for n in range(20)}
        print(f"= 20 {label}: {statuses}, {database_mib(it) - before:.1f} MiB stored")

    whole, scheduled = large_entries(it.bench.scaled(1900)), f"{USER}/timelines/scheduled"
    it.put(TIMELINE, whole)
    it.put(scheduled, large_schedule(it))
    twenty(
        "pauses of 15 MB, each with a new key", "POST", lambda _: f"{TIMELINE}/pause", lambda _: {}
    )
    twenty("PUTs of the same 15 MB", "PUT", lambda _: TIMELINE, lambda _: whole)
    twenty("empty PATCHes of a 4 MB schedule", "PATCH", lambda _: scheduled, lambda _: {})
    twenty("new titles for it", "PATCH", lambda _: scheduled, lambda n: {"title": str(n)})
    beside(it, Flood("PATCH", scheduled, 20, b"{}"), scope="time:write")


def oversized_user(it: Scene) -> None:
    entries = [{"at": "2027-3-1"}] * it.bench.scaled(7000)
    body = encoded({"timelines": [{"refType": f"t{n}", "entries": entries} for n in range(256)]})
    before = it.rig.sql("SELECT pg_current_wal_lsn()")
    status, ms = ask(it, token("heavy", "time:write"), "PUT", USER, body)
    written = int(it.rig.sql(f"SELECT pg_current_wal_lsn() - '{before}'")) / MIB
    print(f"= {status} in {ms:,.0f} ms, after {written:.1f} MiB of WAL")
    beside(it, Flood("PUT", USER, 3, body), scope="time:write")


def streams(it: Scene) -> None:
    pauses = [{"from": minute(2880 * n)[:10], "through": minute(2880 * n)[:10]} for n in range(366)]
    for number in range(it.bench.scaled(256)):
        head = {"startDate": "2027-03-01", "metadata": note(), "pauses": pauses}
        it.put(f"{USER}/timelines/t{number}", head)
    beside(
        it,
        Flood("GET", f"{USER}/events", 100),
        Flood("PATCH", f"{USER}/context", 1, b'{"timeZone": "UTC"}'),
        Flood("GET", f"{USER}/timelines?limit=1000", 20),
        Flood("GET", f"{USER}/timelines/t0/day", 20),
    )


def large_reads(
    it: Scene, path: str, header: str = "Accept: */*", bearer: str | None = None
) -> None:
    store_large(it)
    it.put(f"{USER}/timelines/second", large_entries(it.bench.scaled(1900)))
    beside(it, Flood("GET", path, it.bench.scaled(200), header=header), bearer=bearer)


def large_series(it: Scene) -> None:
    overrides = [{"recurrenceId": minute(60 * n)} for n in range(it.bench.scaled(5_000))]
    entry = {"at": minute(0), "rrule": "FREQ=HOURLY", "data": note(), "overrides": overrides}
    for number in range(8):
        it.put(f"{USER}/timelines/t{number}", {"entries": [entry] * 20})
    beside(
        it,
        Flood("GET", f"{USER}/due?to={minute(100_000)}&limit=1000", 50),
        Flood("GET", f"{USER}/timelines/t0/calendar.ics", 50),
    )


def many_zones(it: Scene) -> None:
    """A context remembers its earlier `times`, and every read of the user's time has them."""
    for number in range(130):
        times = {f"{'n' * 30}{n}": f"{n:02}:{number % 60:02}" for n in range(16)}
        it.put(f"{USER}/offset", {"offsetMs": number * 86_400_000})
        it.put(f"{USER}/context", {**context(8000), "times": times})
    beside(it, Flood("GET", f"{USER}/now", it.bench.scaled(1000)))


def cached_reads(it: Scene) -> None:
    beside(it, Flood("GET", f"{USER}/now", it.bench.scaled(4110)))


def large_advances(it: Scene) -> None:
    it.webhook("app", "heavy*")
    floods = []
    for number in range(16):
        user, entry = (
            f"{USER}-{number}",
            {"at": minute(1), "rrule": "FREQ=MINUTELY", "data": note()},
        )
        it.put(f"{user}/offset", {"at": minute(0), "rate": 0})
        it.put(f"{user}/timelines/t", {"entries": [entry]})
        body = encoded({"by": f"PT{it.bench.scaled(9_999)}M"})
        floods.append(Flood("POST", f"{user}/offset/advance", 1, body))
    beside(it, *floods, bearer=token("tester", "time:travel time:all-users"))


BACKEND = token("backend", "time:all-users")
START_OF_EVENT = "DTSTART:20270301T090000Z\n"
SCENES: dict[str, Callable[[Scene], None]] = {
    "HEAD calendar.ics on 4,110 connections": calendar_heads,
    "1,060 unfinished PUTs of a context": unfinished_contexts,
    "5 unfinished PUTs of 16 MiB": unfinished_timelines,
    "the history at 4 KB/s on 87 connections": partial(
        history, flood=partial(Flood, connections=87, manner="reads slowly")
    ),
    "the history on 200 connections": partial(history, flood=partial(Flood, connections=200)),
    "on 1,100": partial(history, flood=partial(Flood, connections=1100)),
    "on 200 that hang up": partial(
        history, flood=partial(Flood, connections=200, manner="hangs up")
    ),
    "500 reads of 1,000 occurrences of 8 KB": long_pages,
    "122 pauses of 15 MB, read slowly": slow_pauses,
    "imports of 32 events with one UID and long parameter lists": partial(
        imports, event=f"{START_OF_EVENT}SUMMARY{';A=b' * 122_000}:x\n", events=32
    ),
    "writes that change nothing": repeats,
    "a user of 256 x 7,000 tiny entries": oversized_user,
    "100 streams, and reads, on 256 large timelines": streams,
    "a timeline of 15 MB with gzip, on 200 connections": partial(
        large_reads, path=TIMELINE, header="Accept-Encoding: gzip"
    ),
    "a user of 30 MB on 200 connections": partial(large_reads, path=USER),
    "due and exports over 8 x 100,000 overrides": large_series,
    "now, for a user with 128 changes of 16 times": many_zones,
    "now on 4,110 connections": cached_reads,
    "a backend's 500 reads of 1,000 occurrences": partial(long_pages, bearer=BACKEND),
    "a backend's 200 uncached reads of 15 MB": partial(
        large_reads, path=TIMELINE, header="Cache-Control: no-cache", bearer=BACKEND
    ),
    "a backend's 200 reads of a user of 30 MB": partial(large_reads, path=USER, bearer=BACKEND),
    "a backend's 16 advances over 10,000 of 8 KB": large_advances,
}


def callers(bench: Bench, rig: Rig) -> None:
    for title, play in SCENES.items():
        with scene(bench, rig, title, target_mib=600) as made:
            play(made)
