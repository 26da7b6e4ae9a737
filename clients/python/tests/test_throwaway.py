"""With no URL set, a run gets one service of its own, which goes however the run ends."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest

RECORDS_ITS_SERVICE = """
    import os, time, pytest
    from pathlib import Path
    from timemachine_client import Client

    made_on_import = Client()

    @pytest.mark.parametrize("number", range(4))
    def test_it(timemachine, number):
        timemachine.set(at="2027-03-01", rate=0)
        assert made_on_import.get_now(timemachine.user_id)["date"] == "2027-03-01"
        Path(f"{number}.part").write_text(os.environ["TIMEMACHINE_URL"])
        Path(f"{number}.part").rename(f"{number}.url")
        time.sleep(float(os.environ.get("STAYS", 0)))
"""


@pytest.fixture
def project(pytester, monkeypatch):
    monkeypatch.delenv("TIMEMACHINE_URL", raising=False)
    monkeypatch.setenv("TMPDIR", "/tmp")
    pytester.makepyfile(RECORDS_ITS_SERVICE)
    return pytester


def wait_until(is_so):
    deadline = time.monotonic() + 60
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("ending", [None, signal.SIGINT, signal.SIGKILL])
def test_workers_share_one_service_and_nothing_is_left(project, monkeypatch, ending):
    monkeypatch.setenv("STAYS", "60" if ending else "0")
    command = [sys.executable, "-m", "pytest", *(["-n", "2"] if ending != signal.SIGINT else [])]
    with subprocess.Popen(command, start_new_session=True) as run:
        wait_until(lambda: list(project.path.glob("*.url")))
        folder = Path(f"/tmp/timemachine-{os.geteuid()}-{run.pid}")
        assert folder.exists()
        if ending:
            os.killpg(run.pid, ending)
    assert run.returncode == {None: 0, signal.SIGINT: 2, signal.SIGKILL: -9}[ending]
    [url] = {file.read_text() for file in project.path.glob("*.url")}
    wait_until(lambda: not folder.exists())
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", urlsplit(url).port))


@pytest.mark.parametrize(
    ("setting", "advice"),
    [
        ("TIMEMACHINE_BIN", "Install the wheel"),
        ("TIMEMACHINE_POSTGRES_BIN", "was not found: run"),
        ("TIMEMACHINE_URL", "Check TIMEMACHINE_URL"),
    ],
)
def test_what_is_missing_is_named_and_only_to_tests_that_need_it(
    project, monkeypatch, setting, advice
):
    monkeypatch.setenv(setting, "/nonexistent")
    project.makepyfile(test_other="def test_needs_no_service(): pass")
    run = project.runpytest_subprocess()
    run.assert_outcomes(passed=1, errors=4)
    assert advice in run.stdout.str()
