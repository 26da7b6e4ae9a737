"""The part of the benchmark that measures how long a test run waits for its service."""

import statistics
import subprocess
import time

from rig import BINARY, Rig, output
from turns import Bench

SECONDS_TO_STOP = 1


def throwaway(bench: Bench, _: Rig) -> None:
    seconds = []
    for _round in range(bench.rounds):
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as runner:
            started = time.perf_counter()
            output(BINARY, "throwaway", str(runner.pid))
            seconds.append(time.perf_counter() - started)
        time.sleep(SECONDS_TO_STOP)
    spread = f"{min(seconds):.2f} to {max(seconds):.2f}"
    print(f"= seconds until it is ready: {statistics.median(seconds):.2f} ({spread}); target <= 5")
