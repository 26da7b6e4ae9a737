"""The parts of the benchmark that measure webhooks, with `rig.setup` as the only instance."""

import json
import statistics
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from http.client import HTTPConnection
from itertools import count

from parts import USERS
from programmes import OWN_TIMES, PROTOCOL
from receiver import Receiver
from reminders import DAY_MS, now_ms, store_jobs, store_reminders, timeline
from rig import NODE, Rig, Sample, exchange, output
from turns import Bench

GRAPHILE_NODE = 22, 18
STEPS = 50
STEP_MS = 42 * DAY_MS // STEPS


def soon(users: int) -> int:
    """A real time by which that many users will have been stored."""
    return now_ms() + 2000 + users // 6


def fall_due(rig: Rig, receiver: Receiver, users: int, gap_ms: int = 0) -> list[int]:
    """Gives each delivery's lateness. Users have a later entry too, for the service to find."""
    due = soon(users)
    store_reminders(rig, users, [due, due + DAY_MS], gap_ms)
    lateness = receiver.lateness_ms(users, due, gap_ms)
    rig.await_no_rows("deliveries WHERE status = 'pending'")
    return lateness


def rate_of(lateness_ms: list[int]) -> Sample:
    """From the instant at which all fell due to the last arrival."""
    return Sample(len(lateness_ms) / max(lateness_ms) * 1000)


def service_burst(rig: Rig, receiver: Receiver, users: int) -> Sample:
    return rate_of(fall_due(rig, receiver, users))


def graphile_burst(rig: Rig, receiver: Receiver, users: int) -> Sample:
    due = soon(users)
    store_jobs(rig, due)
    lateness = receiver.lateness_ms(users, due)
    rig.await_no_rows("graphile_worker.jobs")
    return rate_of(lateness)


def burst(bench: Bench, rig: Rig) -> None:
    version = output(NODE, "--print", "process.versions.node").strip()
    if tuple(map(int, version.split(".")[:2])) < GRAPHILE_NODE:
        needed = ".".join(map(str, GRAPHILE_NODE))
        print(f"= NOT MEASURED: graphile-worker needs Node {needed} or later, not {version}.")
        print("  Put a newer `node` on PATH, or set NODE to its path.")
        return
    bench, users = replace(bench, rounds=min(bench.rounds, 3)), bench.scaled(USERS)
    rig.copy_users(users, "context")
    receiver = Receiver(rig)
    rig.node("graphile.js", DATABASE_URL=rig.database_url, RECEIVER_URL=receiver.url)
    # The round that warms up runs these backwards, so the peer has payloads to copy.
    bench.in_turns(
        {
            "graphile-worker": partial(graphile_burst, rig, receiver, users),
            "TimeMachine": partial(service_burst, rig, receiver, users),
        }
    )
    bench.ratio(f"{users:,} at once / graphile-worker", "TimeMachine", "graphile-worker", ">= 3")


def large_burst(bench: Bench, rig: Rig) -> None:
    """The large burst runs once, between two small ones."""
    few, many = bench.scaled(USERS), bench.scaled(100_000)
    rig.copy_users(many, "context")
    run = partial(service_burst, rig, Receiver(rig))
    run(few)  # To warm up.
    before, rate, after = (run(users).per_second for users in (few, many, few))
    print(f"  {many:,} at once: {rate:,.0f} a second, {many / rate:,.1f} s in all")
    print(f"  {few:,} before and after it: {before:,.0f} and {after:,.0f} a second")
    logged, as_left = int(rig.sql("SELECT count(*) FROM deliveries")), rig.table_bytes("deliveries")
    rig.sql("VACUUM FULL deliveries")
    compacted = rig.table_bytes("deliveries") / logged
    print(f"  {as_left / logged:,.0f} bytes of Postgres a delivery, {compacted:,.0f} compacted")
    print(f"= rate, {many:,} / {few:,}: {2 * rate / (before + after):.2f}; target >= 0.8")
    print(f"= peak memory: {rig.setup.peak_mib():.0f} MiB; target <= 100")


def steady(bench: Bench, rig: Rig) -> None:
    gap_ms, seconds = round(1000 / bench.scaled(500)), 7.5 * bench.seconds
    users = round(seconds * 1000 / gap_ms)
    rig.copy_users(users, "context")
    lateness = fall_due(rig, Receiver(rig), users, gap_ms)
    p99 = statistics.quantiles(lateness, n=100, method="inclusive")[-1]
    print(f"  {users:,} deliveries, {1000 / gap_ms:,.0f} a second")
    print(f"  lateness: p50 {statistics.median(lateness):.0f} ms, at most {max(lateness)} ms")
    print(f"= p99 lateness: {p99:.0f} ms; target <= 250")


def share_of_a_core(rig: Rig, seconds: int) -> float:
    """What the service and Postgres use together, after a moment to settle."""
    time.sleep(2)
    before = rig.setup.cpu_seconds() + rig.postgres_cpu_seconds()
    time.sleep(seconds)
    return (rig.setup.cpu_seconds() + rig.postgres_cpu_seconds() - before) / seconds


def idle(bench: Bench, rig: Rig) -> None:
    users, seconds, receiver = bench.scaled(1_000_000), 5 * bench.seconds, Receiver(rig)
    store_reminders(rig, users, [now_ms() + DAY_MS], gap_ms=1000)
    print(f"  {rig.table_bytes('watermarks') / users:,.0f} bytes of Postgres a watermark")
    with_webhook = share_of_a_core(rig, seconds)
    # The service would clear away the watermarks, and that would be counted as idling.
    rig.sql("DELETE FROM webhooks; TRUNCATE watermarks")
    without = share_of_a_core(rig, seconds)
    if receiver.take():
        raise RuntimeError("a delivery came a day early")
    print(f"  {with_webhook:.1%} of a core with a webhook, and {without:.1%} without")
    print(f"= {users:,} users, above idle: {with_webhook - without:.1%} of a core; target <= 1%")


Advance = Callable[[str, list[dict[str, str]], int], Sample]


def timed_advances(
    connection: HTTPConnection,
    receiver: Receiver,
    user: str,
    bodies: list[dict[str, str]],
    deliveries: int,
) -> Sample:
    started = time.perf_counter()
    for body in bodies:
        exchange(connection, "POST", f"/v1/users/{user}/offset/advance", json.dumps(body))
    sample = Sample(1 / (time.perf_counter() - started))
    if [to for to, _ in receiver.take()] != [user] * deliveries:
        raise RuntimeError(f"{user} had not got {deliveries} deliveries when the reply came")
    return sample


def compare_stepping(bench: Bench, advance: Advance, plain: list[dict[str, str]]) -> None:
    """Times 42 days with as many reminders as there are `plain` advances, and those advances."""
    steps = len(plain)
    unhooked, hooked = f"{steps} plain, no webhook for the user", f"{steps} plain, with a webhook"
    bench.in_turns(
        {
            "stepping": partial(advance, "hooked", [{"by": "P42D", "deliver": "step"}], steps),
            unhooked: partial(advance, "other", plain, 0),
            hooked: partial(advance, "hooked", plain, 0),
        }
    )
    for name in unhooked, hooked:
        bench.ratio(f"time, stepping / {name}", name, "stepping", "<= 3")


def stepping(bench: Bench, rig: Rig) -> None:
    """Each run has a new user, with an entry in each step. The plain advances stop short of those."""
    receiver, numbers = Receiver(rig, users="hooked-*"), count()
    connection = rig.enter_context(closing(rig.setup.connect()))

    def advance(prefix: str, bodies: list[dict[str, str]], deliveries: int) -> Sample:
        user = f"{prefix}-{next(numbers)}"
        start = now_ms() + (0 if deliveries else STEPS * STEP_MS) + STEP_MS // 2
        entries = timeline([start + n * STEP_MS for n in range(STEPS)])
        exchange(connection, "PUT", f"/v1/users/{user}/timelines/trial", entries)
        return timed_advances(connection, receiver, user, bodies, deliveries)

    compare_stepping(bench, advance, [{"by": f"PT{STEP_MS // 1000}S"}] * STEPS)


def protocol(bench: Bench, rig: Rig) -> None:
    """Each run enrols a new user. The plain advances end where the programme begins."""
    receiver, numbers = Receiver(rig, users="hooked-*"), count()
    connection, steps = rig.enter_context(closing(rig.setup.connect())), 42 * len(PROTOCOL)
    exchange(connection, "PUT", "/v1/templates/p", json.dumps({"days": 42, "schedule": PROTOCOL}))

    def advance(prefix: str, bodies: list[dict[str, str]], deliveries: int) -> Sample:
        user = f"{prefix}-{next(numbers)}"
        whole = {
            "context": {"timeZone": "Asia/Seoul", **json.loads(OWN_TIMES)},
            "offset": {"at": "2027-03-01" if deliveries else "2027-01-18", "rate": 0},
            "timelines": [{"refType": "t", "template": "p", "startDate": "2027-03-01"}],
        }
        exchange(connection, "PUT", f"/v1/users/{user}", json.dumps(whole))
        return timed_advances(connection, receiver, user, bodies, deliveries)

    plain = [{"by": f"PT{42 * DAY_MS // steps // 1000}S"}] * steps
    compare_stepping(bench, advance, plain)
