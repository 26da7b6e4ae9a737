"""Measures TimeMachine against its targets. Each ratio is the median of rounds taken in turns."""

import argparse
import json
import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from chart import bar_chart
from rig import Rig, Sample, Server, free_port, template, token

USERS = 10_000
READ = template("/v1/users/user-#N#/context")
START = datetime(2027, 3, 1, tzinfo=UTC)


@dataclass
class Bench:
    rounds: int
    seconds: int
    samples: dict[str, list[Sample]] = field(default_factory=dict)

    def in_turns(self, runs: Mapping[str, Callable[[], Sample]]) -> None:
        """One round to warm up, and then the measured ones, in alternating order."""
        self.samples = {name: [] for name in runs}
        for number in range(self.rounds + 1):
            for name in runs if number % 2 else reversed(list(runs)):
                sample = runs[name]()
                self.samples[name] += [sample] * (number > 0)
        for name, samples in self.samples.items():
            p99 = statistics.median(sample.p99_ms for sample in samples)
            rate = self.rate(name)
            speed = f"{rate:,.0f} a second" if rate >= 100 else f"{1000 / rate:,.0f} ms each"
            print(f"  {name}: {speed}" + (f", p99 {p99:.1f} ms" if p99 else ""))

    def rate(self, name: str) -> float:
        return statistics.median(sample.per_second for sample in self.samples[name])

    def ratio(self, label: str, top: str, bottom: str, target: str, of: str = "per_second") -> None:
        pairs = zip(self.samples[top], self.samples[bottom], strict=True)
        ratios = [getattr(a, of) / getattr(b, of) for a, b in pairs]
        spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
        print(f"= {label}: {statistics.median(ratios):.2f} ({spread}); target {target}")


def require_hits(server: Server) -> None:
    hits = server.metric('cache_reads_total{.*result="hit"}')
    if hits < 0.99 * server.metric("cache_reads_total{.*}"):
        raise RuntimeError("more than 1% of the reads were not hits")


def reads(bench: Bench, rig: Rig, chart: Path | None) -> None:
    service, webdis = rig.serve(), rig.webdis()
    users = [f"user-{number}" for number in range(USERS)]
    loads = {
        "Webdis": (webdis, [template("/GET/time:context:user-#N#.txt", bearer=None)]),
        "context, API key": (service, [READ]),
        "context, JWT": (
            service,
            [template(f"/v1/users/{user}/context", bearer=token(user)) for user in users],
        ),
        "now, API key": (service, [template("/v1/users/user-#N#/now")]),
    }
    bench.in_turns(
        {name: partial(at.load, sent, bench.seconds, USERS) for name, (at, sent) in loads.items()}
    )
    require_hits(service)
    bench.ratio("context / Webdis", "context, API key", "Webdis", ">= 1.0")
    bench.ratio("its p99 / Webdis's", "context, API key", "Webdis", "<= 2", of="p99_ms")
    bench.ratio("JWT / API key", "context, JWT", "context, API key", ">= 0.9")
    bench.ratio("now / context", "now, API key", "context, API key", ">= 0.8")
    print(f"= peak memory: {service.peak_mib():.0f} MiB; target <= 50")
    print(f"  Webdis's: {webdis.peak_mib():.0f} MiB")
    before = service.cpu_seconds()
    served = service.load([READ], bench.seconds, USERS).per_second * bench.seconds
    print(f"  {served / (service.cpu_seconds() - before):,.0f} context reads a CPU second")
    if chart:
        rates = {name: bench.rate(name) for name in loads}
        chart.write_text(bar_chart("Cached reads a second", rates, baseline="Webdis"))


def million(bench: Bench, rig: Rig) -> None:
    with Rig() as large:
        empty = large.redis_bytes()
        large.store_users(1_000_000, ["context"])
        print(f"  {(large.redis_bytes() - empty) / 1e6:.0f} bytes of Redis a context")
        stored = int(large.sql("SELECT pg_total_relation_size('contexts')"))
        print(f"  {stored / 1e6:.0f} bytes of Postgres a context")
        few, many = rig.serve(), large.serve()
        bench.in_turns(
            {
                "10,000 users": partial(few.load, [READ], bench.seconds, USERS),
                "1,000,000 users": partial(many.load, [READ], bench.seconds, 1_000_000),
            }
        )
        require_hits(many)
        bench.ratio("1,000,000 / 10,000", "1,000,000 users", "10,000 users", ">= 0.85")
        print(f"= peak memory: {many.peak_mib():.0f} MiB; target <= 50")


def postgres(bench: Bench, rig: Rig) -> None:
    service, cut_off = rig.serve(), rig.serve(REDIS_URL=f"redis://127.0.0.1:{free_port()}")
    rig.sql("CREATE TABLE outbox_copy (LIKE outbox INCLUDING ALL)")
    body = json.dumps({"timeZone": "America/New_York", "locale": "en-US", "dayStart": "04:00"})
    put = template("/v1/users/user-#N#/context", "PUT", body)
    bench.in_turns(
        {
            "reads, Redis down": partial(cut_off.load, [READ], bench.seconds, USERS),
            "pgbench reads": partial(rig.pgbench, "read.sql", bench.seconds, USERS),
            "PUTs": partial(service.load, [put], bench.seconds, USERS),
            "pgbench PUTs": partial(rig.pgbench, "put.sql", bench.seconds, USERS),
        }
    )
    bench.ratio("reads / pgbench", "reads, Redis down", "pgbench reads", ">= 0.5")
    bench.ratio("PUTs / pgbench", "PUTs", "pgbench PUTs", ">= 0.5")
    print(f"= peak memory: {max(service.peak_mib(), cut_off.peak_mib()):.0f} MiB; target <= 50")


def minute(number: int) -> str:
    return f"{START + timedelta(minutes=number):%Y-%m-%dT%H:%M:%SZ}"


def timed_put(service: Server, path: str, body: str) -> Sample:
    started = time.perf_counter()
    service.send("PUT", path, body)
    return Sample(1 / (time.perf_counter() - started))


def timelines(bench: Bench, rig: Rig) -> None:
    service = rig.serve(TIMEMACHINE_WRITES_PER_MINUTE="0")
    runs: dict[str, Callable[[], Sample]] = {}
    for size in 2_000, 20_000:
        entries = [{"id": f"e{n}", "at": minute(n), "title": f"Reminder {n}"} for n in range(size)]
        body, path = json.dumps({"entries": entries}), f"/v1/users/user-0/timelines/t{size}"
        service.send("PUT", path, body)
        ranges = [template(f"{path}/entries?from={minute(n)}") for n in range(size - 100)]
        write = template(f"{path}/entries/e#N#", "PUT", json.dumps({"at": minute(size // 2)}))
        written = write.replace(f"/t{size}/", f"/written{size}/")
        service.send("PUT", f"/v1/users/user-0/timelines/written{size}", body)
        service.send("GET", f"/v1/users/user-0/timelines/written{size}/entries")
        runs[f"range of {size}"] = partial(service.load, ranges, bench.seconds, connections=8)
        runs[f"write to {size}"] = partial(service.load, [written], bench.seconds, size, 1)
        runs[f"PUT of {size}"] = partial(timed_put, service, f"{path}-whole", body)
    bench.in_turns(runs)
    require_hits(service)
    bench.ratio("cost of a range, 20,000 / 2,000", "range of 2000", "range of 20000", "<= 1.5")
    bench.ratio("cost of a write, 20,000 / 2,000", "write to 2000", "write to 20000", "<= 1.5")
    bench.ratio("cost of a PUT, 20,000 / 2,000", "PUT of 2000", "PUT of 20000", "<= 10")


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("parts", nargs="*", help="the parts to run; all by default")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=int, default=4, help="of each run")
    parser.add_argument("--chart", type=Path, help="write the chart of `reads` to this SVG file")
    arguments = parser.parse_args()
    parts: dict[str, Callable[[Bench, Rig], None]] = {
        "reads": partial(reads, chart=arguments.chart),
        "million": million,
        "postgres": postgres,
        "timelines": timelines,
    }
    if not set(arguments.parts) <= set(parts):
        parser.error(f"the parts are {', '.join(parts)}")
    for name in arguments.parts or parts:
        print(f"\n{name}", flush=True)
        with Rig() as rig:
            rig.store_users(USERS, ["context", "offset"])
            parts[name](Bench(arguments.rounds, arguments.seconds), rig)


if __name__ == "__main__":
    main()
