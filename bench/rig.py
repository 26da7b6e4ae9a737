"""The servers under test and the tools that load them, all on loopback."""

import base64
import hmac
import http.client
import json
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from os import environ, sysconf
from pathlib import Path

HERE = Path(__file__).parent
BINARY = Path(environ.get("CARGO_TARGET_DIR", HERE.parent / "target")) / "release/timemachine"
NODE = environ.get("NODE") or "node"
API_KEY = "bench-key-0123456789abcdef0123456789"
AUTHORIZATION = {"Authorization": f"Bearer {API_KEY}"}
JWT_SECRET = "bench-secret-0123456789abcdef0123456789"

# What a copy of a row of `timelines` keeps. Without `tzdb`, the service would go through the copies
# to bring them up to its zone rules, in the middle of a measurement.
COPIED_COLUMNS = "version, updated_ms, entry_count, entry_bytes, tzdb"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def token(user: str, scope: str = "") -> str:
    def encode(data: bytes) -> str:
        return base64.urlsafe_b64encode(data).decode().rstrip("=")

    claims = {"sub": user, "exp": int(time.time()) + 6 * 3600} | ({"scope": scope} if scope else {})
    parts = {"alg": "HS256", "typ": "JWT"}, claims
    message = ".".join(encode(json.dumps(part).encode()) for part in parts)
    return f"{message}.{encode(hmac.digest(JWT_SECRET.encode(), message.encode(), 'sha256'))}"


def template(path: str, method: str = "GET", body: str = "", bearer: str | None = API_KEY) -> str:
    """One request for load.lua."""
    lines = [f"{method} {path} HTTP/1.1", "Host: localhost"]
    lines += [f"Authorization: Bearer {bearer}"] if bearer else []
    lines += [f"Content-Length: {len(body)}"] if body else []
    return "\r\n".join([*lines, "", body])


def exchange(
    connection: http.client.HTTPConnection, method: str, path: str, body: str | None = None
) -> str:
    connection.request(method, path, body, AUTHORIZATION)
    reply = connection.getresponse()
    text = reply.read().decode()
    if reply.status >= 300:
        raise RuntimeError(f"{method} {path}: {reply.status} {text}")
    return text


def cpu_seconds(pid: int | str) -> float:
    """With that of its children that have ended."""
    fields = Path(f"/proc/{pid}/stat").read_text().split()
    return sum(map(int, fields[13:17])) / sysconf("SC_CLK_TCK")


@dataclass(frozen=True)
class Sample:
    per_second: float
    p99_ms: float = 0


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen[bytes]
    port: int

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)

    def send(self, method: str, path: str, body: str | None = None) -> str:
        with closing(self.connect()) as connection:
            return exchange(connection, method, path, body)

    def is_hit(self, path: str) -> bool:
        with closing(self.connect()) as connection:
            connection.request("GET", path, headers=AUTHORIZATION)
            reply = connection.getresponse()
            reply.read()
            return reply.headers["Cache-Status"] == "timemachine; hit"

    def await_hit(self, path: str) -> None:
        """A large timeline's index is filled in the background, some time after its first miss."""
        deadline = time.monotonic() + 60
        while not self.is_hit(path):
            if time.monotonic() > deadline:
                raise RuntimeError(f"after a minute, {path} is still no hit")
            time.sleep(0.1)

    def load(
        self,
        templates: Sequence[str],
        seconds: int,
        users: int = 1,
        connections: int = 64,
        start: int | None = None,
    ) -> Sample:
        """Runs wrk. Any failed request fails the benchmark."""
        with tempfile.NamedTemporaryFile() as file:
            file.write("\0".join(templates).encode())
            file.flush()
            report = output(
                *["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "10s"],
                *["-s", str(HERE / "load.lua"), f"http://127.0.0.1:{self.port}"],
                *["--", file.name, str(users), *([] if start is None else [str(start)])],
            )
        requests, micros, p99, errors = map(float, report.splitlines()[-1].split())
        if errors:
            raise RuntimeError(f"requests failed:\n{report}")
        return Sample(requests / micros * 1e6, p99 / 1000)

    def metric(self, pattern: str) -> float:
        samples = re.findall(
            rf"^timemachine_{pattern} (\S+)$", self.send("GET", "/metrics"), re.MULTILINE
        )
        return sum(map(float, samples))

    def cpu_seconds(self) -> float:
        return cpu_seconds(self.process.pid)

    def peak_mib(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024


def timed(
    service: Server,
    method: str,
    path: str,
    body: str | bytes | None = None,
    headers: Mapping[str, str] | None = None,
) -> tuple[int, float]:
    """A reply's status, and the milliseconds until its last byte."""
    with closing(service.connect()) as connection:
        started = time.perf_counter()
        connection.request(method, path, body, {**AUTHORIZATION, **(headers or {})})
        reply = connection.getresponse()
        reply.read()
        return reply.status, (time.perf_counter() - started) * 1000


class Rig(ExitStack):
    """A private Postgres and Redis. Leaving the `with` block stops all that was started."""

    def __init__(self, binary: Path = BINARY) -> None:
        super().__init__()
        self.binary = binary
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.setup = self._timemachine("local", {"TIMEMACHINE_DATA_DIR": str(self.folder)})
        pid_file = (self.folder / "postgres/data/postmaster.pid").read_text().splitlines()
        self.postgres_pid, port = pid_file[0], pid_file[3]
        password = (self.folder / "postgres/password").read_text()
        self.database_url = f"postgres://timemachine:{password}@127.0.0.1:{port}/postgres"
        lines = (self.folder / "redis.conf").read_text().splitlines()
        self.redis_settings = dict(line.split(" ", 1) for line in lines)
        self.redis_url = "redis://default:{requirepass}@127.0.0.1:{port}".format(
            **self.redis_settings
        )
        self.redis("CONFIG", "SET", "maxmemory", "0")

    def _start(self, command: Sequence[str | Path], port: int, env: dict[str, str]) -> Server:
        log = self.enter_context((self.folder / f"{port}.log").open("wb"))
        inherited = {name: environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in environ}
        process = subprocess.Popen(command, env=inherited | env, stdout=log, stderr=log)
        self.callback(process.wait)
        self.callback(process.terminate)
        for _ in range(200):
            time.sleep(0.05)
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    return Server(process, port)
        raise RuntimeError(f"{command[0]} did not start: {Path(log.name).read_text()}")

    def _timemachine(self, command: str, settings: dict[str, str]) -> Server:
        port = free_port()
        listen = {"TIMEMACHINE_LISTEN": f"127.0.0.1:{port}"}
        server = self._start([self.binary, command], port, listen | settings)
        server.send("GET", "/readyz")
        return server

    def serve(self, **settings: str) -> Server:
        """An instance with an API key and a JWT secret, and otherwise the default settings."""
        usual = {
            "DATABASE_URL": self.database_url,
            "REDIS_URL": self.redis_url,
            "TIMEMACHINE_API_KEYS": f"bench:travel:{API_KEY}",
            "TIMEMACHINE_JWT_SECRET": JWT_SECRET,
        }
        return self._timemachine("serve", usual | settings)

    def use_new_database(self, name: str) -> None:
        """For `sql` and `serve` from now on."""
        self.sql(f"CREATE DATABASE {name}")
        self.database_url = f"{self.database_url.rpartition('/')[0]}/{name}"

    def webdis(self) -> Server:
        """Webdis with the two threads of Debian's configuration, and no request log."""
        port, path = free_port(), self.folder / "webdis.json"
        settings = {
            "redis_host": "127.0.0.1",
            "redis_port": int(self.redis_settings["port"]),
            "redis_auth": self.redis_settings["requirepass"],
            "http_host": "127.0.0.1",
            "http_port": port,
            "threads": 2,
            "verbosity": 0,
            "logfile": str(self.folder / "webdis.log"),
        }
        path.write_text(json.dumps(settings))
        return self._start(["webdis", path], port, {})

    def node(self, script: str, **settings: str) -> Server:
        port = free_port()
        return self._start([NODE, HERE / "node" / script], port, {"PORT": str(port)} | settings)

    def sql(self, statement: str) -> str:
        return output("psql", self.database_url, "-At", "-c", statement).strip()

    def await_no_rows(self, source: str) -> None:
        deadline = time.monotonic() + 60
        while self.sql(f"SELECT 1 FROM {source} LIMIT 1"):
            if time.monotonic() > deadline:
                raise RuntimeError(f"after a minute, there are still rows in {source}")
            time.sleep(0.1)

    def postgres_cpu_seconds(self) -> float:
        """Of all its processes."""
        seconds = cpu_seconds(self.postgres_pid)
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with suppress(FileNotFoundError, ProcessLookupError):
                if stat.read_text().rpartition(")")[2].split()[1] == self.postgres_pid:
                    seconds += cpu_seconds(stat.parent.name)
        return seconds

    def redis(self, *command: str) -> str:
        return output("redis-cli", "--no-auth-warning", "-u", self.redis_url, *command).strip()

    def redis_info(self, field: str) -> int:
        return int(self.redis("INFO").split(f"\n{field}:")[1].split()[0])

    def redis_bytes(self) -> int:
        return self.redis_info("used_memory")

    def table_bytes(self, table: str) -> int:
        """With its indexes."""
        return int(self.sql(f"SELECT pg_total_relation_size('{table}')"))

    def pgbench(self, script: str, seconds: int, users: int) -> Sample:
        """Runs a script with as many connections as the service's pool has."""
        document = self.setup.send("GET", "/v1/users/user-0/context")
        history = self.sql(
            "SELECT document FROM history WHERE user_id = 'user-0' ORDER BY version DESC LIMIT 1"
        )
        report = output(
            *["pgbench", "-n", "-M", "prepared", "-c", "12", "-j", "2", "-T", str(seconds)],
            *["-D", f"users={users}", "-D", f"document={document}", "-D", f"history={history}"],
            *["-D", "key=time:context:user-", "-f", str(HERE / script), self.database_url],
        )
        return Sample(float(report.split("tps = ")[1].split()[0]))

    def copy_users(self, count: int, resource: str) -> None:
        """Stores user-0's context or offset through the API, and copies its row."""
        bodies = {
            "context": {"timeZone": "America/New_York", "locale": "en-US", "dayStart": "04:00"},
            "offset": {"offsetMs": 2_419_200_000},
        }
        self.setup.send("PUT", f"/v1/users/user-0/{resource}", json.dumps(bodies[resource]))
        self.sql(
            f"INSERT INTO {resource}s SELECT copy.* FROM {resource}s t, "
            f"generate_series(1, {count - 1}) n, json_populate_record(t, json_build_object("
            "'user_id', 'user-' || n, 'document', replace(document, 'user-0', 'user-' || n)"
            ")) copy"
        )
        self.sql(f"VACUUM ANALYZE {resource}s")

    def store_users(self, count: int, resources: Sequence[str]) -> None:
        """Copies users, and reads them all into the cache."""
        for resource in resources:
            self.copy_users(count, resource)
            read = template(f"/v1/users/user-#N#/{resource}")
            done = 0
            while done < count:
                # A little short of what was read, so that the next run leaves no user out.
                done += int(self.setup.load([read], 2, count, start=done).per_second * 1.9) + 1
        self.sql("CHECKPOINT")
