"""Measures TimeMachine against its targets. Each ratio is the median of rounds taken in turns."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

from parts import USERS, calendars, million, postgres, reads, streams, timelines
from rig import Rig
from turns import Bench


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("parts", nargs="*", help="the parts to run; all by default")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--seconds", type=int, default=2, help="of each run")
    parser.add_argument("--chart", type=Path, help="write the chart of `reads` to this SVG file")
    arguments = parser.parse_args()
    parts: dict[str, Callable[[Bench, Rig], None]] = {
        "reads": partial(reads, chart=arguments.chart),
        "million": million,
        "postgres": postgres,
        "timelines": timelines,
        "calendars": calendars,
        "streams": streams,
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
