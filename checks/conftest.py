"""Runs the binary that `cargo build` made, on a private Postgres and Redis."""

import os
import tempfile
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from receiver import Receiver
from releases.servers import private_servers, running

pytest.register_assert_rewrite("workload")

ROOT = Path(__file__).parent.parent
BINARY = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "debug/timemachine"


@contextmanager
def local(folder, **settings):
    """Runs a service that keeps its data in `folder`, and gives its URL."""
    command = [BINARY, "local", "--listen", "127.0.0.1:0", "--data-dir", folder]
    with running(command, {**os.environ, "RUST_LOG": "warn", **settings}) as service:
        line = next(line for line in service.stdout if "/docs" in line)
        yield line.split()[-1].removesuffix("/docs")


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
    with Receiver() as receiver:
        threading.Thread(target=receiver.serve_forever).start()
        yield receiver
        receiver.shutdown()


@pytest.fixture
def url(start):
    return start()
