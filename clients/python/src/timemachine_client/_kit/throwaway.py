"""Gets the service that lasts as long as a test run."""

import os
import shutil
import subprocess
import sysconfig

import pytest


def throwaway_url(runner_pid: int) -> str:
    """Every worker of one runner gets the same service, which the first of them starts."""
    # The wheel puts the binary beside pytest, which is not on the PATH unless the venv is active.
    folders = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    name = os.environ.get("TIMEMACHINE_BIN") or "timemachine"
    binary = shutil.which(name, path=folders)
    if not binary:
        pytest.fail(
            f"`{name}` was not found. Install the wheel timemachine-server, or set TIMEMACHINE_BIN "
            "to the binary, or set TIMEMACHINE_URL to a service that runs.",
            pytrace=False,
        )
    command = [binary, "throwaway", str(runner_pid)]
    started = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if started.returncode != 0:
        pytest.fail(started.stderr, pytrace=False)
    return started.stdout.strip()
