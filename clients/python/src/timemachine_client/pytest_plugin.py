"""The pytest fixtures: a service for the run, and for each test a user with a clock of their own."""

import os
from collections.abc import Iterator
from contextlib import ExitStack

import httpx
import pytest

from ._client import Client
from ._error import TimeMachineError
from ._kit.throwaway import throwaway_url
from ._kit.time_machine import TimeMachine

__all__ = ["TimeMachine", "timemachine", "timemachine_client", "timemachine_url"]


@pytest.fixture(scope="session")
def timemachine_url(pytestconfig: pytest.Config) -> Iterator[str]:
    """TIMEMACHINE_URL. If that is not set, it starts a throwaway service for the run, and sets it."""
    with pytest.MonkeyPatch.context() as environment:
        if not os.environ.get("TIMEMACHINE_URL", "").strip():
            is_xdist_worker = hasattr(pytestconfig, "workerinput")
            runner_pid = os.getppid() if is_xdist_worker else os.getpid()
            environment.setenv("TIMEMACHINE_URL", throwaway_url(runner_pid))
        yield os.environ["TIMEMACHINE_URL"].strip()


@pytest.fixture(scope="session")
def timemachine_client(timemachine_url: str) -> Iterator[Client]:
    """A client for that service, with TIMEMACHINE_CREDENTIAL. Override it to make your own."""
    with Client(timemachine_url, os.environ.get("TIMEMACHINE_CREDENTIAL", "").strip()) as client:
        try:
            client.get_now("anyone")
        except (httpx.TransportError, TimeMachineError) as error:
            advice = "Check TIMEMACHINE_URL and TIMEMACHINE_CREDENTIAL."
            message = f"TimeMachine at {timemachine_url} gave: {error}. {advice}"
            raise pytest.fail.Exception(message, pytrace=False) from None
        yield client


# Not `time_machine`, which is the fixture of PyPI's time-machine.
@pytest.fixture
def timemachine(timemachine_client: Client) -> Iterator[TimeMachine]:
    """A new user and their clock. They are deleted after the test, with added users and webhooks."""
    user_prefix = os.environ.get("TIMEMACHINE_USER_PREFIX", "qa-")
    with ExitStack() as cleanup:
        yield TimeMachine(timemachine_client, user_prefix, cleanup)
