"""The parts of the benchmark with a receiver that is slow or down, and with writes as users are added."""

import json
import statistics
import time
from dataclasses import replace
from functools import partial

from deliveries import fall_due, rate_of, soon
from parts import USERS
from receiver import Receiver
from reminders import DAY_MS, instant, now_ms, store_reminders, timeline
from rig import Rig, Sample, Server, template
from turns import Bench

CONCURRENCY = 512
ANSWER_SECONDS = 0.2
STEPS = 10
WRITERS = 8


def step_seconds(service: Server, user: str, start_ms: int) -> float:
    """How long a new user's stepping advance takes, if it begins at the real time `start_ms`."""
    entries = timeline([now_ms() + (n + 1) * DAY_MS for n in range(STEPS)])
    service.send("PUT", f"/v1/users/{user}/timelines/trial", entries)
    time.sleep(max(0, start_ms - now_ms()) / 1000)
    started, advance = time.perf_counter(), json.dumps({"by": f"P{STEPS}D", "deliver": "step"})
    sent = json.loads(service.send("POST", f"/v1/users/{user}/offset/advance", advance))
    if sent["deliveries"] != STEPS:
        raise RuntimeError(f"{user} got {sent['deliveries']} deliveries")
    return time.perf_counter() - started


def slow_peak(bench: Bench, rig: Rig) -> None:
    users, many, rounds = bench.scaled(USERS), bench.scaled(100_000), min(bench.rounds, 3)
    rig.copy_users(many, "context")
    receiver = Receiver(rig, path="slow", concurrency=CONCURRENCY)
    rates, ratios = [], []
    for number in range(rounds + 1):
        # The receiver notes no arrival of a user whose id starts with "heavy".
        calm = step_seconds(rig.setup, f"heavy-calm-{number}", 0)
        due = soon(users)
        store_reminders(rig, users, [due, due + DAY_MS])
        ratios.append(step_seconds(rig.setup, f"heavy-peak-{number}", due + 100) / calm)
        rates.append(rate_of(receiver.lateness_ms(users, due)).per_second)
        rig.await_no_rows("deliveries WHERE status = 'pending'")
    # The first round warms up.
    rate, limit = statistics.median(rates[1:]), CONCURRENCY / ANSWER_SECONDS
    print(f"  {users:,} at once: {rate:,.0f} a second; {STEPS} steps in calm: {calm:.2f} s")
    print(f"= rate / the limit of {limit:,.0f}: {rate / limit:.2f}; target >= 0.8")
    print(f"= steps, in that peak / in calm: {statistics.median(ratios[1:]):.2f}; target <= 2")
    print(f"  {many:,} at once: {rate_of(fall_due(rig, receiver, many)).per_second:,.0f} a second")
    print(f"= peak memory: {rig.setup.peak_mib():.0f} MiB; target <= 100")


def outage(bench: Bench, rig: Rig) -> None:
    """The receiver answers 503 from before all fall due until a minute after."""
    users, down_ms = bench.scaled(USERS), 30_000 * bench.seconds
    rig.copy_users(users, "context")
    receiver, due = Receiver(rig), soon(users)
    receiver.server.send("GET", f"/down-until/{due + down_ms}")
    store_reminders(rig, users, [due, due + DAY_MS])
    time.sleep(max(0, due + down_ms - now_ms()) / 1000)
    last_ms = max(receiver.lateness_ms(users, due + down_ms))
    refused = int(receiver.server.send("GET", "/refused"))
    print(f"= calls in {down_ms // 1000} s, with {users:,} due: {refused}; target <= 500")
    print(f"= from its return to the last delivery: {last_ms / 1000:.1f} s; target <= 30")


def growth(bench: Bench, _: Rig) -> None:
    """Each side has a new database, and adds users for a second at a time."""
    entry = json.dumps({"at": instant(now_ms() + DAY_MS), "title": "Reminder"})
    put = template("/v1/users/user-#N#/timelines/t/entries/e", "PUT", entry, bearer=None)

    def add_users(rig: Rig) -> Sample:
        stored = int(rig.sql("SELECT count(*) FROM timelines"))
        return rig.setup.load([put], 1, 2**31, WRITERS, start=stored + WRITERS)

    with Rig() as plain, Rig() as hooked:
        Receiver(hooked)
        sides = {"without": partial(add_users, plain), "with a webhook": partial(add_users, hooked)}
        bench = replace(bench, rounds=max(bench.rounds, 15))
        bench.in_turns(sides)
        users = int(hooked.sql("SELECT count(*) FROM timelines"))
    first, last = (bench.samples["with a webhook"][at].per_second for at in (0, -1))
    print(f"  with a webhook, from {first:,.0f} a second to {last:,.0f} at {users:,} users")
    bench.ratio("entry PUTs, with a webhook / without", "with a webhook", "without", ">= 0.7")
