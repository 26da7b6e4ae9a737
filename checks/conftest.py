"""Runs the binary that `cargo build` made, on a private Postgres and Redis."""

import os
import ssl
import subprocess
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


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    """A private authority's certificate. Beside it are one for 127.0.0.1 that it has signed, and another's."""
    folder, new = tmp_path_factory.mktemp("tls"), "openssl req -x509 -newkey rsa:2048 -nodes -subj"
    own = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
    for command in (
        f"{new} /CN=authority -out ca.crt -keyout ca.key",
        f"{new} /CN=server -out own.crt -keyout own.key -CA ca.crt -CAkey ca.key {own}",
        f"{new} /CN=other -out other.crt -keyout other.key",
    ):
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder / "ca.crt"


def with_tls(listener, authority):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(authority.with_name("own.crt"), authority.with_name("own.key"))
    return context.wrap_socket(listener, server_side=True)
