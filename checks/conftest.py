"""Runs the binary that `cargo build` made, on a private Postgres and Redis."""

import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from receiver import Receiver
from releases.servers import private_servers, running_local

pytest.register_assert_rewrite("workload")

ROOT = Path(__file__).parent.parent
BINARY = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "debug/timemachine"


def local(folder, **settings):
    return running_local(BINARY, folder, {**os.environ, "RUST_LOG": "warn", **settings})


@pytest.fixture
def start():
    """Starts a service with some settings, and gives its URL."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as services:
        yield lambda **settings: services.enter_context(local(folder, **settings))


@pytest.fixture(scope="module")
def servers():
    with private_servers(BINARY) as servers:
        yield servers


@pytest.fixture
def receiver():
    with Receiver().serving() as receiver:
        yield receiver


@pytest.fixture
def url(start):
    return start()
