"""Measures TimeMachine against its targets. Each ratio is the median of rounds taken in turns."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

from against import against
from bounds import bounds
from clocks import clocks
from deliveries import burst, idle, large_burst, protocol, steady, stepping
from parts import USERS, calendars, million, postgres, reads, streams, timelines
from peak import growth, outage, slow_peak
from programmes import months, rollouts, storage
from rig import Rig
from sweeps import idle_cost, redis_down, snapshot
from throwaway import throwaway
from turns import Bench
from whereabouts import whereabouts


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("parts", nargs="*", help="the parts to run; all by default")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--seconds", type=int, default=2, help="of each run")
    parser.add_argument("--scale", type=float, default=1, help="a fraction of the user counts")
    parser.add_argument("--chart", type=Path, help="write the chart of `reads` to this SVG file")
    parser.add_argument("--against", type=Path, help="only compare with this other release build")
    arguments = parser.parse_args()
    parts: dict[str, Callable[[Bench, Rig], None]] = {
        "reads": partial(reads, chart=arguments.chart),
        "million": million,
        "postgres": postgres,
        "timelines": timelines,
        "calendars": calendars,
        "streams": streams,
        "months": months,
        "storage": storage,
        "rollouts": rollouts,
    }
    # These store their own users.
    self_seeding = {
        "whereabouts": whereabouts,
        "burst": burst,
        "large-burst": large_burst,
        "slow-peak": slow_peak,
        "outage": outage,
        "growth": growth,
        "steady": steady,
        "idle": idle,
        "idle-cost": idle_cost,
        "snapshot": snapshot,
        "redis-down": redis_down,
        "stepping": stepping,
        "protocol": protocol,
        "bounds": bounds,
        "clocks": clocks,
        "throwaway": throwaway,
    }
    parts |= self_seeding
    if not set(arguments.parts) <= set(parts):
        parser.error(f"the parts are {', '.join(parts)}")
    if not 0 < arguments.scale <= 1:
        parser.error("--scale is above 0 and at most 1")
    bench = Bench(arguments.rounds, arguments.seconds, arguments.scale)
    if arguments.against:
        against(bench, arguments.against)
        return
    for name in arguments.parts or parts:
        print(f"\n{name}", flush=True)
        with Rig() as rig:
            if name not in self_seeding:
                rig.store_users(bench.scaled(USERS), ["context", "offset"])
            parts[name](bench, rig)


if __name__ == "__main__":
    main()
