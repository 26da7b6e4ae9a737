"""The parts of the benchmark. Each prints its figures, and then its ratios with their targets."""

import json
import resource
import socket
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count
from pathlib import Path

from chart import bar_chart
from rig import Rig, Sample, Server, free_port, template, token
from turns import Bench

USERS = 10_000
READ = template("/v1/users/user-#N#/context")
CONTEXT = json.dumps({"timeZone": "America/New_York", "locale": "en-US", "dayStart": "04:00"})
CONTEXT_PUT = template("/v1/users/user-#N#/context", "PUT", CONTEXT)
PUTS = count(1000)
START = datetime(2027, 3, 1, tzinfo=UTC)


def require_hits(server: Server) -> None:
    hits = server.metric('cache_reads_total{.*result="hit"}')
    if hits < 0.99 * server.metric("cache_reads_total{.*}"):
        raise RuntimeError("more than 1% of the reads were not hits")


def serve_for_puts(bench: Bench, rig: Rig) -> Server:
    """Fewer users take more PUTs each, so the default write limit grows as the scale shrinks."""
    return rig.serve(TIMEMACHINE_WRITES_PER_MINUTE=str(round(1200 / bench.scale)))


def reads(bench: Bench, rig: Rig, chart: Path | None) -> None:
    service, webdis = rig.serve(), rig.webdis()
    users = [f"user-{number}" for number in range(bench.scaled(USERS))]
    loads = {
        "Webdis": (webdis, [template("/GET/time:context:user-#N#.txt", bearer=None)]),
        "context, API key": (service, [READ]),
        "context, JWT": (
            service,
            [template(f"/v1/users/{user}/context", bearer=token(user)) for user in users],
        ),
        "now, API key": (service, [template("/v1/users/user-#N#/now")]),
    }
    one_thread = {"context, one thread": (rig.serve(TOKIO_WORKER_THREADS="1"), [READ])}
    bench.in_turns(
        {
            name: partial(at.load, sent, bench.seconds, len(users))
            for name, (at, sent) in (loads | one_thread).items()
        }
    )
    require_hits(service)
    bench.ratio("context / Webdis", "context, API key", "Webdis", ">= 1.2")
    bench.ratio("its p99 / Webdis's", "context, API key", "Webdis", "<= 2", of="p99_ms")
    bench.ratio("with one thread / Webdis", "context, one thread", "Webdis", "none")
    bench.ratio("JWT / API key", "context, JWT", "context, API key", ">= 0.9")
    bench.ratio("now / context", "now, API key", "context, API key", ">= 0.8")
    print(f"= peak memory: {service.peak_mib():.0f} MiB; target <= 50")
    print(f"  Webdis's: {webdis.peak_mib():.0f} MiB")
    before = service.cpu_seconds()
    served = service.load([READ], bench.seconds, len(users)).per_second * bench.seconds
    print(f"  {served / (service.cpu_seconds() - before):,.0f} context reads a CPU second")
    if chart:
        rates = {name: bench.rate(name) for name in loads}
        chart.write_text(bar_chart("Cached reads a second", rates, baseline="Webdis"))


def million(bench: Bench, rig: Rig) -> None:
    some, most = bench.scaled(USERS), bench.scaled(1_000_000)
    with Rig() as large:
        empty = large.redis_bytes()
        large.store_users(most, ["context"])
        print(f"  {(large.redis_bytes() - empty) / most:.0f} bytes of Redis a context")
        print(f"  {large.table_bytes('contexts') / most:.0f} bytes of Postgres a context")
        few, many = rig.serve(), large.serve()
        bench.in_turns(
            {
                f"{some:,} users": partial(few.load, [READ], bench.seconds, some),
                f"{most:,} users": partial(many.load, [READ], bench.seconds, most),
            }
        )
        require_hits(many)
        bench.ratio(f"{most:,} / {some:,}", f"{most:,} users", f"{some:,} users", ">= 0.85")
        print(f"= peak memory: {many.peak_mib():.0f} MiB; target <= 50")


def postgres(bench: Bench, rig: Rig) -> None:
    service, users = serve_for_puts(bench, rig), bench.scaled(USERS)
    cut_off = rig.serve(REDIS_URL=f"redis://127.0.0.1:{free_port()}")
    rig.sql("CREATE TABLE outbox_copy (LIKE outbox INCLUDING ALL)")
    # pgbench writes copies of this PUT's history row.
    service.send("PUT", "/v1/users/user-0/context", CONTEXT)
    bench.in_turns(
        {
            "reads, Redis down": partial(cut_off.load, [READ], bench.seconds, users),
            "pgbench reads": partial(rig.pgbench, "read.sql", bench.seconds, users),
            "PUTs": partial(service.load, [CONTEXT_PUT], bench.seconds, users),
            "pgbench PUTs": partial(rig.pgbench, "put.sql", bench.seconds, users),
        }
    )
    bench.ratio("reads / pgbench", "reads, Redis down", "pgbench reads", ">= 0.5")
    bench.ratio("PUTs / pgbench", "PUTs", "pgbench PUTs", ">= 0.5")
    print(f"= peak memory: {max(service.peak_mib(), cut_off.peak_mib()):.0f} MiB; target <= 50")


def minute(number: int) -> str:
    return f"{START + timedelta(minutes=number):%Y-%m-%dT%H:%M:%SZ}"


def timed_put(service: Server, path: str, body: str) -> Sample:
    """Each time with other text for every #N#, since an entry that is stored already is not written."""
    body = body.replace("#N#", str(next(PUTS)))
    started = time.perf_counter()
    service.send("PUT", path, body)
    return Sample(1 / (time.perf_counter() - started))


def timelines(bench: Bench, rig: Rig) -> None:
    service = rig.serve(TIMEMACHINE_WRITES_PER_MINUTE="0")
    runs: dict[str, Callable[[], Sample]] = {}
    for size in 2_000, 20_000:
        entries = [{"id": f"e{n}", "at": minute(n), "title": f"Reminder {n}"} for n in range(size)]
        body = json.dumps({"entries": entries})
        # A user each, so that no timeline is past its user's share of the cache.
        read, written, whole = (
            f"/v1/users/{use}-{size}/timelines/t" for use in ("read", "written", "whole")
        )
        for path in read, written:
            service.send("PUT", path, body)
            # On another instance, so that `require_hits` does not count these misses.
            rig.setup.await_hit(f"{path}/entries")
        ranges = [template(f"{read}/entries?from={minute(n)}") for n in range(size - 100)]
        write = template(f"{written}/entries/e#N#", "PUT", json.dumps({"at": minute(size // 2)}))
        runs[f"range of {size}"] = partial(service.load, ranges, bench.seconds, connections=8)
        runs[f"write to {size}"] = partial(service.load, [write], bench.seconds, size, 1)
        runs[f"PUT of {size}"] = partial(timed_put, service, whole, body.replace("Reminder", "#N#"))
    bench.in_turns(runs)
    require_hits(service)
    bench.ratio("cost of a range, 20,000 / 2,000", "range of 2000", "range of 20000", "<= 1.5")
    bench.ratio("cost of a write, 20,000 / 2,000", "write to 2000", "write to 20000", "<= 1.5")
    bench.ratio("cost of a PUT, 20,000 / 2,000", "PUT of 2000", "PUT of 20000", "<= 10")


def calendars(bench: Bench, rig: Rig) -> None:
    service = rig.serve()
    runs: dict[str, Callable[[], Sample]] = {}
    for size in 2_000, 20_000:
        events = (
            f"BEGIN:VEVENT\nUID:event-{n}\nSUMMARY:#N# {n}\nDURATION:PT1H\n"
            f"DTSTART;TZID=Europe/Berlin:{START + timedelta(hours=n):%Y%m%dT%H%M%S}\n"
            + "RRULE:FREQ=WEEKLY;COUNT=12\n" * (n % 10 == 0)
            + "END:VEVENT\n"
            for n in range(size)
        )
        file = f"BEGIN:VCALENDAR\n{''.join(events)}END:VCALENDAR\n"
        path = f"/v1/users/user-0/timelines/t{size}/calendar.ics"
        runs[f"import of {size}"] = partial(timed_put, service, path, file)
    for year in 1990, 2027:
        path = f"/v1/users/user-0/timelines/since{year}/entries"
        entry = {"at": f"{year}-01-01 21:00", "rrule": "FREQ=DAILY"}
        service.send("PUT", f"{path}/diary", json.dumps(entry))
        month = [template(f"{path}?from=2027-03-01T00:00Z&to=2027-04-01T00:00Z")]
        runs[f"daily since {year}"] = partial(service.load, month, bench.seconds, connections=8)
    bench.in_turns(runs)
    bench.ratio("cost of an import, 20,000 / 2,000", "import of 2000", "import of 20000", "<= 12")
    bench.ratio("cost of a month, 1990 / 2027", "daily since 2027", "daily since 1990", "none")


def streams(bench: Bench, rig: Rig) -> None:
    service, users = rig.serve(), bench.scaled(USERS)
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    connections = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'timemachine'"
    before = int(rig.sql(connections))
    sockets = []
    for number in range(users):
        sockets.append(rig.enter_context(socket.create_connection(("127.0.0.1", service.port), 30)))
        sockets[-1].sendall(template(f"/v1/users/user-{number}/events").encode())
        await_event(sockets[-1])
    print("  waiting through two heartbeats", flush=True)
    idle = service.cpu_seconds()
    time.sleep(30)
    print(f"  {(service.cpu_seconds() - idle) / 30:.0%} of a core while idle")
    delays = []
    for number in range(0, users, max(1, users // 100)):
        started = time.perf_counter()
        rig.setup.send("POST", f"/v1/users/user-{number}/offset/advance", '{"by": "P1D"}')
        await_event(sockets[number])
        delays.append((time.perf_counter() - started) * 1000)
    print(
        f"= slowest of {len(delays)} changes from another instance: {max(delays):.0f} ms; target <= 1000"
    )
    print(
        f"= {service.metric('event_streams'):,.0f} streams: {service.peak_mib():.0f} MiB; target <= 300"
    )
    print(
        f"= Postgres connections added: {int(rig.sql(connections)) - before}; target none for each"
    )


def await_event(stream: socket.socket) -> None:
    received = b""
    while b"realNow" not in received:
        more = stream.recv(4096)
        if not more:
            raise RuntimeError(f"the stream ended: {received!r}")
        received += more
