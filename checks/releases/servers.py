"""Runs a binary on databases of its own, in the private servers of `timemachine local`."""

import os
import re
import socket
import subprocess
import tempfile
import threading
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import httpx


def environment(**settings: str) -> dict[str, str]:
    """Our own environment, without any settings of the service that the shell may have."""
    is_setting = re.compile(r"TIMEMACHINE_(?!POSTGRES_BIN)|DATABASE_URL|REDIS_URL").match
    kept = {name: value for name, value in os.environ.items() if not is_setting(name)}
    return {**kept, "RUST_LOG": "error", **settings}


def wait_until(what: str, is_so: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not is_so():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited a minute until {what}")
        time.sleep(0.05)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return int(spare.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class PoolForEachThread(httpx.BaseTransport):
    """A pool that threads share may close a connection as idle just as one begins to use it."""

    def __init__(self) -> None:
        self.pools: defaultdict[int, httpx.HTTPTransport] = defaultdict(httpx.HTTPTransport)

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        return self.pools[threading.get_ident()].handle_request(request)

    def close(self) -> None:
        for pool in self.pools.values():
            pool.close()


@dataclass
class Database:
    url: str

    def run(self, sql: str) -> list[str]:
        """Gives a line for each row that the statements select."""
        options = ["--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "-v", "ON_ERROR_STOP=1"]
        output = subprocess.check_output(["psql", *options, self.url], input=sql, encoding="utf-8")
        return output.splitlines()

    @contextmanager
    def locking(self, rows: str) -> Iterator[None]:
        """Keeps anyone from changing `rows`, which is what follows the FROM of a SELECT."""
        command, pipe = ["psql", "--no-psqlrc", "--quiet", self.url], subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as psql:
            assert psql.stdin and psql.stdout
            print(f"BEGIN; SELECT FROM {rows} FOR UPDATE;", file=psql.stdin, flush=True)
            psql.stdout.readline()
            yield

    def await_rollouts(self) -> None:
        # As JSON, since older releases have no `set_aside`.
        has_set_aside = "to_jsonb(rollouts) -> 'set_aside' <> '[]'"
        under_way = f"SELECT 1 FROM rollouts WHERE after_timeline IS NOT NULL OR {has_set_aside}"
        wait_until("the rollouts have ended", lambda: not self.run(under_way))

    def empty_tables(self) -> list[str]:
        tables = self.run("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        # Nothing writes to `offset_history` any more.
        tables = [table for table in tables if table != "offset_history"]
        return [table for table in tables if not self.run(f'SELECT 1 FROM "{table}" LIMIT 1')]

    def dump(self) -> str:
        options = ["--inserts", "--no-owner", "--no-privileges", "--encoding=UTF8"]
        lines = subprocess.check_output(["pg_dump", *options, self.url]).decode().split("\n")
        # Comments, and what only some versions of Postgres and psql understand.
        left_out = ("--", "\\restrict", "\\unrestrict", "SET transaction_timeout")
        return "".join(f"{line}\n" for line in lines if line and not line.startswith(left_out))

    def load(self, dump: str) -> None:
        self.run(dump)
        # The service forgets an idempotency key after a day, so make them as good as new.
        self.run("UPDATE idempotency SET created_ms = extract(epoch FROM now()) * 1000")
        if self.run("SELECT 1 FROM pg_tables WHERE tablename = 'earlier_entries'"):
            self.run("UPDATE earlier_entries SET created_ms = extract(epoch FROM now()) * 1000")
        # Likewise a delivery after a week. Release 1 had none.
        if self.run("SELECT 1 FROM pg_tables WHERE tablename = 'deliveries'"):
            self.run(
                """UPDATE deliveries SET reached_ms = reached_ms + age, tried_ms = tried_ms + age,
                       retry_ms = retry_ms + age, give_up_ms = give_up_ms + age
                   FROM (SELECT (extract(epoch FROM now()) * 1000)::bigint - max(reached_ms) AS age
                         FROM deliveries) AS newest"""
            )


@dataclass
class Servers:
    binary: Path
    postgres_url: str
    redis_url: str
    postgres_pid: int
    postgres_log: Path

    def new_database(self) -> Database:
        name = f"release_{uuid.uuid4().hex}"
        Database(f"{self.postgres_url}/postgres").run(f"CREATE DATABASE {name}")
        return Database(f"{self.postgres_url}/{name}")

    @contextmanager
    def serve(
        self,
        database: Database,
        settings: dict[str, str] | None = None,
        *,
        cached: bool = True,
        log: IO[str] | None = None,
    ) -> Iterator[httpx.Client]:
        """Migrates the database and serves it, by default with nothing in the cache yet."""
        address = f"127.0.0.1:{free_port()}"
        env = environment(
            DATABASE_URL=database.url,
            REDIS_URL=self.redis_url if cached else "",
            TIMEMACHINE_KEY_PREFIX=f"{uuid.uuid4().hex}:",
            TIMEMACHINE_HISTORY_DAYS="36500",
        )
        command = [str(self.binary), "serve", "--listen", address]
        transport = PoolForEachThread()
        with (
            running(command, env | (settings or {}), log) as service,
            httpx.Client(base_url=f"http://{address}", timeout=30, transport=transport) as client,
        ):

            def is_ready() -> bool:
                if service.poll() is not None:
                    raise RuntimeError("the service stopped; its log says why")
                try:
                    reply = client.get("/readyz")
                except httpx.TransportError:
                    return False
                return reply.is_success and (not cached or reply.json()["cacheTrusted"])

            wait_until("the service is ready", is_ready)
            yield client


@contextmanager
def running(
    command: list[str], env: dict[str, str], log: IO[str] | None = None
) -> Iterator[subprocess.Popen[str]]:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=env, stdout=pipe, stderr=log, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def running_local(binary: Path, folder: str, env: dict[str, str]) -> Iterator[str]:
    """Runs `timemachine local` with its data in `folder`, and gives its URL."""
    command = [str(binary), "local", "--listen", "127.0.0.1:0", "--data-dir", folder]
    with running(command, env) as service:
        line = next((line for line in service.stdout or [] if "/docs" in line), None)
        if line is None:
            raise RuntimeError("`timemachine local` stopped; its log says why")
        yield line.split()[-1].removesuffix("/docs")


@contextmanager
def private_servers(binary: Path, **settings: str) -> Iterator[Servers]:
    with (
        tempfile.TemporaryDirectory() as name,
        running_local(binary, name, environment(**settings)),
    ):
        folder = Path(name)
        password = (folder / "postgres/password").read_text()
        pid, _, _, port, *_ = (folder / "postgres/data/postmaster.pid").read_text().splitlines()
        redis_lines = (folder / "redis.conf").read_text().splitlines()
        redis = dict(line.split(" ", 1) for line in redis_lines)
        yield Servers(
            binary,
            postgres_url=f"postgres://timemachine:{password}@127.0.0.1:{port}",
            redis_url=f"redis://:{redis['requirepass']}@127.0.0.1:{redis['port']}",
            postgres_pid=int(pid),
            postgres_log=folder / "postgres.log",
        )
