"""What keeping the cache right costs: when idle, under a long snapshot, and while Redis is down."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from rig import Rig, Server, exchange, free_port, template
from turns import Bench

INSTANCES = 4
SNAPSHOT_SECONDS = 600
WRITES_A_SECOND = 100
CONTEXT = json.dumps({"timeZone": "UTC"})
READ = "/v1/users/reader/context"
SWEEPING = "query LIKE '%cache_term%' OR query LIKE '%FROM outbox WHERE %ORDER BY%'"


def sweep_micros(rig: Rig, seconds: int) -> float:
    """The CPU time that Postgres spends on one sweep, of which each instance makes eight a second."""
    pids = rig.sql(
        f"SELECT pid FROM pg_stat_activity WHERE ({SWEEPING}) AND application_name = 'timemachine'"
    ).split()
    if len(pids) != INSTANCES:
        raise RuntimeError(f"{len(pids)} connections are sweeping")

    def nanos() -> int:
        return sum(int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) for pid in pids)

    before = nanos()
    time.sleep(seconds)
    return (nanos() - before) / 1000 / (8 * seconds * INSTANCES)


def start_instances(rig: Rig) -> list[Server]:
    return [rig.setup, *(rig.serve() for _ in range(INSTANCES - 1))]


def idle_cost(bench: Bench, rig: Rig) -> None:
    start_instances(rig)
    # Autovacuum writes WAL for some minutes after the migrations.
    time.sleep(100 * bench.seconds)
    seconds = 30 * bench.seconds

    def totals() -> list[float]:
        wal = rig.sql("SELECT pg_current_wal_insert_lsn() - '0/0'")
        transactions = rig.sql("SELECT sum(xact_commit) FROM pg_stat_database")
        commands = rig.redis_info("total_commands_processed")
        return [float(wal), float(transactions), commands, rig.postgres_cpu_seconds()]

    before = totals()
    time.sleep(seconds)
    wal, transactions, commands, cpu = (
        (now - then) / seconds / INSTANCES for then, now in zip(before, totals(), strict=True)
    )
    print(
        f"= an idle instance, each second: {wal:.0f} bytes of WAL, {transactions:.0f} transactions, "
        f"{commands:.0f} Redis commands, {cpu:.1%} of a core of Postgres"
    )


@contextmanager
def open_snapshot(rig: Rig) -> Iterator[None]:
    command, pipe = ["psql", "--no-psqlrc", "--quiet", rig.database_url], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as psql:
        assert psql.stdin and psql.stdout
        print("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1;", file=psql.stdin, flush=True)
        psql.stdout.readline()
        yield


def write_and_read(instances: list[Server], seconds: int) -> int:
    """Gives how many reads were no hits, of one a second on each instance."""
    started, missed = time.monotonic(), 0
    for second in range(seconds):
        with closing(instances[second % INSTANCES].connect()) as connection:
            for user in range(WRITES_A_SECOND):
                exchange(connection, "PUT", f"/v1/users/user-{user}/context", CONTEXT)
        missed += sum(not instance.is_hit(READ) for instance in instances)
        time.sleep(max(0, started + second + 1 - time.monotonic()))
    return missed


def snapshot(bench: Bench, rig: Rig) -> None:
    instances = start_instances(rig)
    rig.setup.send("PUT", READ, CONTEXT)
    rig.setup.await_hit(READ)
    usual, seconds = sweep_micros(rig, 10 * bench.seconds), bench.scaled(SNAPSHOT_SECONDS)
    with open_snapshot(rig):
        missed = write_and_read(instances, seconds)
        rig.await_no_rows("outbox")
        time.sleep(1)
        after = sweep_micros(rig, 10 * bench.seconds)
    print(f"  {seconds} s of a snapshot, and {WRITES_A_SECOND} writes a second")
    print(f"= reads that were no hits: {missed} of {seconds * INSTANCES}; target 0")
    print(f"= a sweep: {after:.0f} us, {after / usual:.2f} x the usual {usual:.0f}; target <= 2")


def redis_down(bench: Bench, rig: Rig) -> None:
    put = [template("/v1/users/user-#N#/context", "PUT", CONTEXT)]
    runs = {}
    for name, url in ("lost", f"redis://127.0.0.1:{free_port()}"), ("none", ""):
        rig.use_new_database(name)
        service = rig.serve(REDIS_URL=url, TIMEMACHINE_WRITES_PER_MINUTE="0")
        runs[f"PUTs, Redis {name}"] = partial(
            service.load, put, bench.seconds, bench.scaled(10_000)
        )
    bench.in_turns(runs)
    bench.ratio("lost / none", "PUTs, Redis lost", "PUTs, Redis none", ">= 0.9")
