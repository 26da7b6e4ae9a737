"""The parts of the benchmark that measure templates: reading, storing and rolling them out."""

import json
import random
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from functools import partial
from threading import Event

from parts import CONTEXT_PUT, START, USERS, require_hits, serve_for_puts
from rig import COPIED_COLUMNS, Rig, Sample, Server, template
from turns import Bench

MONTH = "from=2027-03-01T05:00Z&to=2027-04-01T04:00Z&limit=200"

# Five daily items, which between them use all that can move an item or give it a window.
OWN_TIMES = json.dumps({"times": {"wake": "06:30", "bed": "00:30"}})
PROTOCOL = [
    {"everyDays": 1, "title": f"Reminder {n}", **item}
    for n, item in enumerate(
        [
            {"id": "diary", "time": "07:00", "follows": "wake", "openUntil": "12:00"},
            {"id": "nudge", "time": "09:00", "follows": "wake+2h", "openUntil": "12:00"},
            {"id": "wind", "time": "22:00", "follows": "bed-1h", "openFor": "PT1H"},
            {"id": "survey", "time": "13:00", "randomWithin": "PT3H", "openFor": "PT30M"},
            {"id": "dose", "time": "08:00", "openFor": "PT1H"},
        ]
    )
]


def schedule(size: int) -> list[dict[str, str | int]]:
    return [
        {"id": f"item{n}", "time": f"{8 + n % 12:02}:30", "everyDays": 1, "title": f"Reminder {n}"}
        for n in range(size)
    ]


def put_template(service: Server, name: str, size: int, title: str = "Sleep") -> None:
    body = json.dumps({"title": title, "schedule": schedule(size)})
    service.send("PUT", f"/v1/templates/{name}", body)


def enrol(service: Server, path: str, name: str, start: str = "today") -> None:
    service.send("PUT", path, json.dumps({"template": name, "startDate": start}))


def timeline_of(number: int) -> str:
    return f"/v1/users/user-{number}/timelines/sleep"


def enrol_users(service: Server, rig: Rig, name: str, count: int) -> None:
    """Enrols user-0 through the API, and copies its timeline and the history row of that write."""
    enrol(service, timeline_of(0), name)
    user, document = "'user-' || n", "replace(document, 'user-0', 'user-' || n)"
    copies = f"generate_series(1, {count - 1}) n WHERE user_id = 'user-0'"
    same = f"ref_type, template, template_version, {COPIED_COLUMNS}"
    rig.sql(
        f"INSERT INTO timelines (user_id, document, schedule, {same}) "
        f"SELECT {user}, {document}, schedule, {same} FROM timelines, {copies}"
    )
    rig.sql(
        "INSERT INTO history (user_id, document, version, created_ms) "
        f"SELECT {user}, {document}, version, created_ms FROM history, {copies} "
        "AND version = (SELECT version FROM timelines WHERE user_id = 'user-0')"
    )
    rig.sql("VACUUM ANALYZE timelines, history")
    rig.sql("CHECKPOINT")


def months(bench: Bench, rig: Rig) -> None:
    service, timelines = rig.serve(), "/v1/users/user-0/timelines"
    put_template(service, "sleep", 5)
    rules = [
        {
            "id": item["id"],
            "at": f"{START:%Y-%m-%d} {item['time']}",
            "rrule": "FREQ=DAILY",
            "title": item["title"],
        }
        for item in schedule(5)
    ]
    paths = {"five RRULEs": f"{timelines}/rules"}
    service.send("PUT", paths["five RRULEs"], json.dumps({"entries": rules}))
    for day in 1, 3_000:
        path = paths[f"from day {day:,}"] = f"{timelines}/day{day}"
        enrol(service, path, "sleep", f"{START - timedelta(days=day - 1):%Y-%m-%d}")
    service.send("PUT", "/v1/templates/protocol", json.dumps({"schedule": PROTOCOL}))
    service.send("PATCH", "/v1/users/user-1/context", OWN_TIMES)
    paths["own times and windows"] = "/v1/users/user-1/timelines/protocol"
    enrol(service, paths["own times and windows"], "protocol", f"{START:%Y-%m-%d}")
    # Half-length runs keep the part under a minute.
    seconds = max(1, bench.seconds // 2)
    runs: dict[str, Callable[[], Sample]] = {}
    for name, path in paths.items():
        month = f"{path}/entries?{MONTH}"
        if len(json.loads(service.send("GET", month))["items"]) != 5 * 31:
            raise RuntimeError(f"{month} does not give five occurrences a day")
        runs[name] = partial(service.load, [template(month)], seconds, connections=8)
    bench.in_turns(runs)
    require_hits(service)
    bench.ratio("cost of a month, template / RRULEs", "five RRULEs", "from day 1", "<= 1.0")
    bench.ratio("cost of a month, day 3,000 / day 1", "from day 1", "from day 3,000", "about 1")
    name = "own times and windows"
    bench.ratio(f"cost of a month, {name} / plain", "from day 1", name, "<= 1.5")


def bytes_per_user(service: Server, rig: Rig, name: str, users: int) -> dict[str, float]:
    """What enrolling adds to a user whose context and offset are stored and cached."""
    rig.sql("TRUNCATE timelines, history CASCADE")
    cached = set(rig.redis("KEYS", "*").splitlines())
    enrol_users(service, rig, name, users)
    # Not just one read: the TRUNCATE has ended the cache's term, and the next may not have begun.
    service.await_hit(f"{timeline_of(users - 1)}/entries?from=now")
    added = set(rig.redis("KEYS", f"*user-{users - 1}*").splitlines()) - cached
    if not added:
        raise RuntimeError("the range read cached nothing")
    in_redis = sum(int(rig.redis("MEMORY", "USAGE", key, "SAMPLES", "0")) for key in added)
    rig.redis("DEL", *added)
    return {
        "Postgres for the timeline": rig.table_bytes("timelines") / users,
        "Postgres for the history row": rig.table_bytes("history") / users,
        "Redis after a range read": in_redis,
    }


def storage(bench: Bench, rig: Rig) -> None:
    service, users = rig.serve(), bench.scaled(USERS)
    # The names are of one length, since each user's rows hold the name.
    put_template(service, "small", 5)
    put_template(service, "large", 500)
    small, large = (bytes_per_user(service, rig, name, users) for name in ("small", "large"))
    for place in small:
        print(f"  bytes of {place}: {small[place]:,.0f} on 5 items, {large[place]:,.0f} on 500")
    for place in small:
        print(f"= {place}, 500 items / 5: {large[place] / small[place]:.2f}; target 1")


def read_lightly(service: Server, users: int, stop: Event) -> list[float]:
    """Reads random users' ranges, up to 50 a second, and gives each read's milliseconds."""
    delays: list[float] = []
    while not stop.wait(0.02) or len(delays) < 2:
        started = time.perf_counter()
        service.send("GET", f"{timeline_of(random.randrange(users))}/entries?from=now&limit=10")
        delays.append((time.perf_counter() - started) * 1000)
    return delays


def roll_out(service: Server, rig: Rig, users: int) -> Sample:
    """Gives the users moved a second, and the p99 of reads meanwhile. A failed read fails it."""
    put_template(service, "sleep", 5, title=f"Sleep {time.time_ns()}")
    route, stop, started = "/v1/templates/sleep/rollout", Event(), time.time()
    with ThreadPoolExecutor() as threads:
        reads = threads.submit(read_lightly, service, users, stop)
        try:
            service.send("POST", route)
            # The route counts every enrolled user, so polling it would slow a large rollout more.
            while not reads.done() and rig.sql("SELECT after_timeline FROM rollouts"):
                if time.time() > started + 60 + users / 50:
                    raise RuntimeError("the rollout is moving fewer than 50 users a second")
                time.sleep(0.5)
        finally:
            stop.set()
    p99 = statistics.quantiles(reads.result(), n=100, method="inclusive")[-1]
    progress = json.loads(service.send("GET", route))
    if progress["done"] != users:
        raise RuntimeError(f"the rollout to {users} users ended at {progress}")
    ended = int(rig.sql("SELECT max(updated_ms) FROM timelines")) / 1000
    return Sample(users / (ended - started), p99)


def serve_enrolled(bench: Bench, rig: Rig, users: int) -> Server:
    service = serve_for_puts(bench, rig)
    put_template(service, "sleep", 5)
    enrol_users(service, rig, "sleep", users)
    return service


def rollouts(bench: Bench, rig: Rig) -> None:
    """Rollouts are long, so the small one has at most three rounds and the large one runs once."""
    bench = replace(bench, rounds=min(bench.rounds, 3))
    few, many = bench.scaled(USERS), bench.scaled(100_000)
    service, small = serve_enrolled(bench, rig, few), f"rollout to {few:,}"
    print("  a rollout's p99 is that of the reads during it, and none of them may fail", flush=True)
    bench.in_turns(
        {
            small: partial(roll_out, service, rig, few),
            "PUTs": partial(service.load, [CONTEXT_PUT], bench.seconds, few),
        }
    )
    with Rig() as large:
        large.store_users(many, ["context", "offset"])
        service = serve_enrolled(bench, large, many)
        puts = partial(service.load, [CONTEXT_PUT], bench.seconds, many)
        puts()  # To warm up.
        before, rollout, after = puts(), roll_out(service, large, many), puts()
    rate, put_rate = rollout.per_second, (before.per_second + after.per_second) / 2
    print(f"  rollout to {many:,}: {rate:,.0f} a second, {many / rate:,.1f} s in all")
    print(f"  PUTs before and after it: {before.per_second:,.0f} and {after.per_second:,.0f}")
    bench.ratio(f"{small} / PUTs", small, "PUTs", ">= 0.5")
    print(f"= rollout to {many:,} / PUTs: {rate / put_rate:.2f}; target >= 0.5")
    print(f"= cost of a user, {many:,} / {few:,}: {bench.rate(small) / rate:.2f}; target about 1")
    print(f"= reads during it: none failed, p99 {rollout.p99_ms:.1f} ms; target none fails")
