"""The part of the benchmark that measures the costliest users and requests within the limits."""

import json
import socket
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from datetime import timedelta

from callers import callers
from neighbours import neighbours
from parts import CONTEXT, START, minute
from rig import AUTHORIZATION, COPIED_COLUMNS, Rig, Server, timed
from turns import Bench

MIB = 1024 * 1024
LARGE_DATA = {"note": "x" * 8180}


def outcome(status: int, ms: float) -> str:
    return f"{status} in {ms:,.0f} ms"


@contextmanager
def instance(rig: Rig, **settings: str) -> Iterator[Server]:
    """One for each measurement, so that its peak memory is that measurement's."""
    service = rig.serve(TIMEMACHINE_WRITES_PER_MINUTE="0", **settings)
    if "REDIS_URL" not in settings:
        service.await_hit("/v1/users/nobody/offset")
    yield service
    service.process.terminate()
    service.process.wait()


def store_timelines(rig: Rig, user: str, timelines: int, size: int) -> None:
    """Stores one timeline through the API, and copies it."""
    entries = [{"id": f"e{n}", "at": minute(n), "title": f"Reminder {n}"} for n in range(size)]
    rig.setup.send("PUT", f"/v1/users/{user}/timelines/t0", json.dumps({"entries": entries}))
    first = int(rig.sql(f"SELECT id FROM timelines WHERE user_id = '{user}'"))
    same = f"user_id, {COPIED_COLUMNS}"
    rig.sql(
        # Skips the check of each entry's foreign key, which is slower than the copying.
        "SET session_replication_role = replica; "
        f"WITH copies AS (INSERT INTO timelines (ref_type, document, {same}) "
        f"""SELECT 't' || n, replace(document, '"t0"', '"t' || n || '"'), {same} """
        f"FROM timelines, generate_series(1, {timelines - 1}) n WHERE id = {first} RETURNING id) "
        "INSERT INTO entries (timeline_id, id, at_ms, score, document) "
        "SELECT copies.id, e.id, at_ms, score, document FROM copies, "
        # The OFFSET keeps each timeline's rows together, as its PUT would have.
        f"LATERAL (SELECT *, copies.id AS copy FROM entries WHERE timeline_id = {first} OFFSET 0) e"
    )
    rig.sql("ANALYZE timelines, entries")
    rig.sql("CHECKPOINT")


def large_export(bench: Bench, rig: Rig) -> None:
    path, size = "/v1/users/overrides/timelines/t", bench.scaled(5_000)
    overrides = [{"recurrenceId": minute(60 * n)} for n in range(size)]
    entry = {"at": minute(0), "rrule": "FREQ=HOURLY", "data": LARGE_DATA, "overrides": overrides}
    stored = json.loads(rig.setup.send("PUT", path, json.dumps({"entries": [entry] * 25})))
    known = {"If-None-Match": f'"{stored["version"]}"'}
    for label, headers in (f"export of 25 x {size:,} overrides x 8 KiB", {}), ("its 304", known):
        with instance(rig) as service:
            reply = timed(service, "GET", f"{path}/calendar.ics", headers=headers)
            print(f"= {label}: {outcome(*reply)}, peak memory {service.peak_mib():.0f} MiB")


def long_rules(bench: Bench, rig: Rig) -> None:
    path, size = "/v1/users/rules/timelines/t", bench.scaled(200)
    entry = {"at": minute(0), "timeZone": "Europe/Berlin", "rrule": "FREQ=HOURLY;COUNT=100000"}
    rig.setup.send("PUT", path, json.dumps({"entries": [entry] * size}))
    reply = timed(rig.setup, "GET", f"{path}/calendar.ics")
    print(f"= export of {size} entries with COUNT=100000: {outcome(*reply)}")


def first_due(bench: Bench, rig: Rig) -> None:
    size, path = bench.scaled(20_000), f"/v1/users/many/due?from={minute(0)}&to={minute(2)}"
    store_timelines(rig, "many", 32, size)
    with instance(rig, REDIS_URL="") as service:
        # Warms Postgres's buffers for both, and not the connections that either will use.
        timed(service, "GET", path)
    with instance(rig, REDIS_URL="") as service:
        uncached = timed(service, "GET", path)
    rig.redis("FLUSHALL")
    rig.redis("CONFIG", "SET", "maxmemory", "64mb")
    with instance(rig) as service:
        cached = timed(service, "GET", path)
        # Until the indexes that it left to the background are filled.
        commands = 0
        while commands != (commands := script_calls(rig)):
            time.sleep(1)
    print(f"= first due over 32 x {size:,} entries: {outcome(*cached)}")
    print(f"  uncached: {outcome(*uncached)}")
    evicted, used = rig.redis_info("evicted_keys"), rig.redis_bytes() / MIB
    print(f"= keys that it evicted from a 64 MB Redis: {evicted:,}, with {used:.0f} MiB in use")
    rig.redis("CONFIG", "SET", "maxmemory", "0")


def script_calls(rig: Rig) -> int:
    return int(rig.redis("INFO", "commandstats").split("cmdstat_evalsha:calls=")[1].split(",")[0])


def busy_user(bench: Bench, rig: Rig) -> None:
    size, timelines = bench.scaled(20_000), "/v1/users/busy/timelines"
    events = (
        f"BEGIN:VEVENT\nUID:event-{n}\nSUMMARY:Session {n}\nRRULE:FREQ=WEEKLY;COUNT=12\n"
        f"DTSTART;TZID=Europe/Berlin:{START + timedelta(hours=n):%Y%m%dT%H%M%S}\nEND:VEVENT\n"
        for n in range(size)
    )
    file = f"BEGIN:VCALENDAR\n{''.join(events)}END:VCALENDAR\n"
    with instance(rig) as service, ThreadPoolExecutor(41) as threads:
        imported = threads.submit(timed, service, "PUT", f"{timelines}/t/calendar.ics", file)

        def write(number: int) -> list[int]:
            path, body = f"{timelines}/other/entries/e{number}", json.dumps({"at": minute(0)})
            statuses: list[int] = []
            while not (statuses and imported.done()):
                statuses.append(timed(service, "PUT", path, body)[0])
            return statuses

        writers = threads.map(write, range(40))
        writes: list[tuple[int, float]] = []
        misses: list[tuple[int, float]] = []
        while not (writes and imported.done()):
            writes.append(timed(service, "PUT", "/v1/users/bystander/context", CONTEXT))
            misses.append(timed(service, "GET", f"/v1/users/new-{len(misses)}/offset"))
            time.sleep(0.01)
        statuses = [status for writer in writers for status in writer]
    print(f"  import of {size:,} events among 40 writers: {outcome(*imported.result())}")
    print(f"  their writes: {statuses.count(200):,} of {len(statuses):,} succeeded")
    for kind, replies in ("write", writes), ("miss", misses):
        slowest, failed = max(ms for _, ms in replies), sum(it != 200 for it, _ in replies)
        print(
            f"= another user's slowest {kind} of {len(replies)}: {slowest:,.0f} ms, {failed} failed"
        )


def hang_ups(bench: Bench, rig: Rig) -> None:
    entries = [{"at": minute(n), "data": LARGE_DATA} for n in range(bench.scaled(2_000))]
    body, puts = json.dumps({"entries": entries}).encode(), 40
    with instance(rig) as service:
        for _ in range(puts):
            # The service may refuse a body before it has all been sent.
            with closing(service.connect()) as connection, suppress(OSError):
                connection.request("PUT", "/v1/users/gone/timelines/t", body, AUTHORIZATION)
                connection.sock.shutdown(socket.SHUT_WR)
                connection.sock.recv(1)
        # A user's writes take turns, so this one ends after those that were waiting.
        timed(service, "PUT", "/v1/users/gone/context", CONTEXT)
        peak = service.peak_mib()
    print(f"= {puts} PUTs of {len(body) / MIB:.1f} MiB that hang up: peak memory {peak:.0f} MiB")


def large_erase(bench: Bench, rig: Rig) -> None:
    size = bench.scaled(15_000)
    store_timelines(rig, "huge", 256, size)
    reply = timed(rig.setup, "DELETE", "/v1/users/huge")
    print(f"= erasing 256 x {size:,} entries: {outcome(*reply)}")


def bounds(bench: Bench, rig: Rig) -> None:
    """Each is measured once."""
    neighbours(bench, rig)
    callers(bench, rig)
    for measure in large_export, long_rules, first_due, busy_user, hang_ups, large_erase:
        measure(bench, rig)
