"""Compares this build with another, each on a Postgres and Redis of its own."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from deliveries import service_burst
from parts import CONTEXT_PUT, READ, USERS, minute, require_hits, serve_for_puts, timed_put
from receiver import Receiver
from rig import BINARY, Rig, Sample, template
from turns import Bench

Run = Callable[[], Sample]
ENTRIES = 2000


def requests(bench: Bench, rig: Rig) -> dict[str, Run]:
    users = bench.scaled(USERS)
    rig.store_users(users, ["context"])
    service, path = serve_for_puts(bench, rig), "/v1/users/user-0/timelines"
    body = json.dumps(
        {"entries": [{"id": f"e{n}", "at": minute(n), "title": "#N#"} for n in range(ENTRIES)]}
    )
    service.send("PUT", f"{path}/read", body)
    rig.setup.await_hit(f"{path}/read/entries")
    ranges = [template(f"{path}/read/entries?from={minute(n)}") for n in range(ENTRIES - 100)]

    def hits(templates: list[str], connections: int) -> Sample:
        sample = service.load(templates, bench.seconds, users, connections)
        require_hits(service)
        return sample

    return {
        "cached reads": partial(hits, [READ], 64),
        "ranges": partial(hits, ranges, 8),
        "context PUTs": partial(service.load, [CONTEXT_PUT], bench.seconds, users),
        "timeline PUTs": partial(timed_put, service, f"{path}/whole", body),
    }


def burst(bench: Bench, rig: Rig) -> dict[str, Run]:
    users = bench.scaled(USERS)
    rig.copy_users(users, "context")
    return {"burst": partial(service_burst, rig, Receiver(rig), users)}


def against(bench: Bench, other: Path) -> None:
    for prepare in requests, burst:
        with Rig(BINARY) as this_rig, Rig(other) as other_rig:
            ours, theirs = prepare(bench, this_rig), prepare(bench, other_rig)
            for name in ours:
                bench.in_turns({"this build": ours[name], "the other": theirs[name]})
                bench.ratio(f"{name}, this build / the other", "this build", "the other", ">= 0.95")
