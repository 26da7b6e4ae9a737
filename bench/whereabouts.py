"""The part of the benchmark that asks who is on day 11 of a template."""

import json
import time
from contextlib import closing
from datetime import UTC, datetime
from functools import partial

from programmes import enrol_users, put_template
from rig import Rig, Sample, Server, exchange, template, timed
from turns import Bench

DAYS = 30
DAY = template("/v1/users/user-#N#/timelines/sleep/day")


def enrol_over_a_month(rig: Rig, users: int) -> None:
    """Each has a context, one in a hundred a clock of their own, and as many began on each day."""
    rig.copy_users(users, "context")
    rig.copy_users(max(2, users // 100), "offset")
    put_template(rig.setup, "sleep", 5)
    enrol_users(rig.setup, rig, "sleep", users)
    start = f"(date '{datetime.now(UTC):%F}' - (id % {DAYS})::int)"
    rig.sql(
        "UPDATE timelines SET document = "
        f"""regexp_replace(document, '"startDate":"[^"]*"', '"startDate":"' || {start} || '"')"""
    )
    rig.sql("VACUUM FULL ANALYZE timelines")
    rig.sql("CHECKPOINT")


def ask_the_template(service: Server, users: int) -> Sample:
    """The rate is of users gone through, and the p99 is the slowest page."""
    path, cursor, found, slowest = "/v1/templates/sleep/users?day=11&limit=1000", "", 0, 0.0
    with closing(service.connect()) as connection:
        started = time.perf_counter()
        while cursor is not None:
            asked = time.perf_counter()
            page = json.loads(exchange(connection, "GET", f"{path}&cursor={cursor}"))
            slowest = max(slowest, time.perf_counter() - asked)
            found, cursor = found + len(page["items"]), page["nextCursor"]
        seconds = time.perf_counter() - started
    if abs(found - users / DAYS) > users / DAYS / 10 + 2:
        raise RuntimeError(f"{found} of {users} users are on day 11")
    return Sample(users / seconds, slowest * 1000)


def ask_each(service: Server, rig: Rig, users: int, connections: int, cached: bool) -> Sample:
    """The rate over two seconds, going through the users in turn."""
    if not cached:
        rig.redis("FLUSHALL")
        service.await_hit("/v1/users/nobody/now")
    return service.load([DAY], 2, users, connections, start=0)


def whereabouts(bench: Bench, rig: Rig) -> None:
    few, many = bench.scaled(10_000), bench.scaled(100_000)
    small, large = f"listing {few:,}", f"listing {many:,}"
    enrol_over_a_month(rig, many)
    lister, service = rig.serve(), rig.serve()
    with Rig() as other:
        enrol_over_a_month(other, few)
        keys = rig.redis("DBSIZE")
        bench.in_turns(
            {
                small: partial(ask_the_template, other.serve(), few),
                large: partial(ask_the_template, lister, many),
            }
        )
    bench.ratio(f"cost of a user, {many:,} / {few:,}", small, large, "about 1")
    print(f"= keys added to Redis: {int(rig.redis('DBSIZE')) - int(keys)}; target 0")
    put_template(lister, "sleep", 5, title="Amended")
    for work, method, path, body in [
        (f"a dry run of a rollout to {many:,}", "POST", "rollout", '{"dryRun": true}'),
        (f"counting {many:,} by version", "GET", "versions", None),
    ]:
        status, ms = timed(lister, method, f"/v1/templates/sleep/{path}", body)
        if status != 200:
            raise RuntimeError(f"{work} got {status}")
        print(f"  {work}: {ms:,.0f} ms")
    print(f"= peak memory: {lister.peak_mib():.0f} MiB; target <= 50")

    for cached in False, True:
        if cached:
            for start in range(0, many, 10_000):
                service.load([DAY], 2, many, start=start)
        state = "all cached" if cached else "none cached"
        ways = {f"asking each, {count} at a time, {state}": count for count in (1, 64)}
        runs = {way: partial(ask_each, service, rig, many, n, cached) for way, n in ways.items()}
        bench.in_turns({large: partial(ask_the_template, lister, many), **runs})
        for way in ways:
            bench.ratio(f"time of {large} / {way}", way, large, "<= 0.1")
