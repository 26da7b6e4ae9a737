"""An instance on a database of its own, with ordinary users due beside whatever else is stored."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import count
from threading import Thread

from reminders import now_ms, timeline
from rig import API_KEY, AUTHORIZATION, COPIED_COLUMNS, Rig, Server
from turns import Bench

# An instance is killed once it has had this much memory, or has run for this long.
MOST_MIB = 1024
MOST_SECONDS = 300
GAP_MS = 250
DATABASES = count()


def enforce_caps(service: Server, peaks: dict[int, float]) -> None:
    deadline = time.monotonic() + MOST_SECONDS
    while service.process.poll() is None:
        try:
            peaks[service.port] = service.peak_mib()
        except (OSError, IndexError):
            return
        if peaks[service.port] > MOST_MIB or time.monotonic() > deadline:
            service.process.kill()
        time.sleep(0.05)


class Scene:
    def __init__(self, bench: Bench, rig: Rig) -> None:
        self.bench, self.rig = bench, rig
        self.receiver = rig.node("receiver.js")
        self.instances: list[Server] = []
        self.peaks: dict[int, float] = {}
        self.service = self.start()

    def start(self) -> Server:
        service = self.rig.serve(
            TIMEMACHINE_API_KEYS=f"bench:admin:{API_KEY}",
            TIMEMACHINE_WEBHOOK_HOSTS="127.0.0.1",
            TIMEMACHINE_WRITES_PER_MINUTE="0",
        )
        Thread(target=enforce_caps, args=(service, self.peaks), daemon=True).start()
        self.instances.append(service)
        return service

    def restart(self, service: Server) -> Server:
        service.process.terminate()
        service.process.wait()
        self.service = self.start()
        return self.service

    def put(self, path: str, body: object) -> None:
        self.service.send("PUT", path, json.dumps(body))

    def webhook(self, name: str, users: str = "*", answers: str = "accept") -> None:
        url = f"http://127.0.0.1:{self.receiver.port}/{answers}"
        self.put(f"/v1/webhooks/{name}", {"url": url, "users": users})

    def copy_timelines(self, user: str, users: int, timelines: int) -> None:
        """Copies the user's timeline t0, so that each of heavy-0, heavy-1 and so on has as many."""
        self.rig.sql(
            # Skips the check of each entry's foreign key, which is slower than the copying.
            "SET session_replication_role = replica; "
            f"WITH t AS (SELECT * FROM timelines WHERE user_id = '{user}' AND ref_type = 't0'), "
            f"copies AS (INSERT INTO timelines (user_id, ref_type, document, {COPIED_COLUMNS}) "
            f"SELECT 'heavy-' || u, 't' || n, document, {COPIED_COLUMNS} FROM t, "
            f"generate_series(0, {users - 1}) u, generate_series(0, {timelines - 1}) n "
            "ON CONFLICT DO NOTHING RETURNING id) "
            "INSERT INTO entries (timeline_id, id, at_ms, score, document) "
            "SELECT copies.id, e.id, at_ms, score, e.document "
            "FROM copies, t JOIN entries e ON e.timeline_id = t.id"
        )

    def arrivals(self, expected: int, deadline_ms: int) -> list[tuple[str, int]]:
        while int(self.receiver.send("GET", "/count")) < expected and now_ms() < deadline_ms:
            time.sleep(0.2)
        return [(user, ms) for user, ms in json.loads(self.receiver.send("GET", "/arrivals"))]

    def store_ordinary(self) -> dict[str, int]:
        """Users who fall due one after another, on real time."""
        first, users = now_ms() + 3000, 10_000 * self.bench.seconds // GAP_MS
        due = {f"user-{n}": first + n * GAP_MS for n in range(users)}
        for user, ms in due.items():
            self.service.send("PUT", f"/v1/users/{user}/timelines/t", timeline([ms]))
        return due

    def delete(self, path: str) -> str:
        with closing(self.service.connect()) as connection:
            started = time.perf_counter()
            connection.request("DELETE", path, headers=AUTHORIZATION)
            return f"{connection.getresponse().status} in {time.perf_counter() - started:.1f} s"

    def measure(self, heavy: Sequence[str] = ("heavy-0",)) -> None:
        """Watches ordinary reminders arrive, and then resets and erases `heavy` users."""
        due = self.store_ordinary()
        arrivals = self.arrivals(len(due), max(due.values()) + 10_000)
        worst = max((ms - due[user] for user, ms in arrivals), default=0)
        print(f"= {len(arrivals)} of {len(due)} came, at most {worst} ms late; target <= 1000")
        rows = self.rig.sql(
            "SELECT string_agg(n || ' ' || kind, ', ' ORDER BY n DESC) FROM (SELECT count(*) n, "
            "coalesce(reason, status) kind FROM deliveries WHERE user_id LIKE 'heavy%' GROUP BY 2) s"
        )
        print(f"  the heavy users' rows: {rows or 'none'}")
        for user in heavy:
            reset, erase = (self.delete(f"/v1/users/{user}{it}") for it in ("/offset", ""))
            print(f"= reset {reset}, erase {erase}; target 204")


@contextmanager
def scene(bench: Bench, rig: Rig, title: str, target_mib: int = 300) -> Iterator[Scene]:
    print(f"  {title}:", flush=True)
    first_url, name = rig.database_url, f"scene_{next(DATABASES)}"
    rig.use_new_database(name)
    rig.redis("FLUSHALL")
    made = Scene(bench, rig)
    try:
        yield made
    except (OSError, RuntimeError) as error:
        print(f"= FAILED: {error}")
    finally:
        for server in *made.instances, made.receiver:
            server.process.kill()
            server.process.wait()
        print(
            f"= peak memory {max(made.peaks.values()):.0f} MiB; target <= {target_mib}", flush=True
        )
        rig.database_url = first_url
        rig.sql(f"DROP DATABASE {name} WITH (FORCE)")
