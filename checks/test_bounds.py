"""No request takes more than its share of a running service, and no outbox slows it down."""

import gzip
import hashlib
import http.client
import json
import select
import socket
import subprocess
import time
import uuid
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from releases.servers import Database, wait_until

MIB = 1024 * 1024
START = datetime(2027, 3, 1, tzinfo=UTC)
TIMELINES = "/v1/users/ann/timelines"
CONTEXT = {"timeZone": "Asia/Seoul"}
LARGE_DATA = {"note": "x" * 8000}
LONG_RULE = {"at": "2027-03-01T09:00Z", "rrule": "FREQ=HOURLY;COUNT=100000"}


@pytest.fixture
def database(servers):
    database = servers.new_database()
    yield database
    # Otherwise Postgres writes them all to disk when it stops.
    server, name = database.url.rsplit("/", 1)
    Database(f"{server}/postgres").run(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def prefix():
    return f"{uuid.uuid4().hex}:"


@pytest.fixture
def serve(servers, database, prefix):
    """Runs an instance on the test's database, and gives a client. Instances share their cache."""

    @contextmanager
    def serve(**settings):
        is_cached = "REDIS_URL" not in settings
        settings["TIMEMACHINE_KEY_PREFIX"] = prefix
        with servers.serve(database, settings, cached=is_cached) as client:
            client.timeout = 60
            yield client

    return serve


@pytest.fixture
def api(serve):
    with serve() as client:
        yield client


def ok(reply):
    assert reply.is_success, reply.text
    return reply


def is_hit(reply):
    return ok(reply).headers["cache-status"] == "timemachine; hit"


def hour(number):
    return f"{START + timedelta(hours=number):%Y-%m-%dT%H:%M:%SZ}"


def hourly(count, **members):
    return {"entries": [{"id": f"e{n}", "at": hour(n), **members} for n in range(count)]}


def with_overrides(count, **members):
    overrides = [{"recurrenceId": hour(n), "title": f"Session {n}"} for n in range(count)]
    return {"at": hour(0), "rrule": "FREQ=HOURLY", "overrides": overrides, **members}


def send(api, method, path, body=None, headers=None):
    """Sends a request on a connection of its own, and does not wait for the reply."""
    connection = http.client.HTTPConnection(api.base_url.host, api.base_url.port, timeout=60)
    connection.request(method, path, body, headers or {})
    return closing(connection)


@contextmanager
def locked(database, user):
    """Holds a user's lock, as a long write on another instance would."""
    number = int.from_bytes(hashlib.sha256(user.encode()).digest()[:8], "big", signed=True) >> 1
    command = ["psql", "--no-psqlrc", "--tuples-only", "--no-align", database.url]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as psql:
        print(f"SELECT 'held' FROM pg_advisory_lock({number});", file=psql.stdin, flush=True)
        assert psql.stdout.readline() == "held\n"
        yield


def test_an_export_past_64_mib_is_refused_and_its_304_is_still_given(api):
    # Each override repeats the entry's data in the file.
    entries = [with_overrides(4200, id=name, data=LARGE_DATA) for name in "ab"]
    etag = ok(api.put(f"{TIMELINES}/t", json={"entries": entries})).headers["etag"]

    refusal = api.get(f"{TIMELINES}/t/calendar.ics")
    assert refusal.status_code == 422
    assert "64 MiB" in refusal.json()["detail"]
    known = api.get(f"{TIMELINES}/t/calendar.ics", headers={"If-None-Match": etag})
    assert (known.status_code, known.headers["etag"]) == (304, etag)


def test_many_long_rules_are_exported(api):
    ok(api.put(f"{TIMELINES}/t", json=hourly(200, **LONG_RULE)))
    assert ok(api.get(f"{TIMELINES}/t/calendar.ics")).text.count("COUNT=100000") == 200


def test_timelines_past_a_users_share_are_read_from_postgres(api, servers, prefix):
    # About 3 MiB each but the last, so that only the largest is past 8 MiB.
    sizes = {"a": 400, "b": 390, "c": 380, "small": 3}
    for name, size in sizes.items():
        ok(api.put(f"{TIMELINES}/{name}", json=hourly(size, data=LARGE_DATA)))

    def read(name):
        return api.get(f"{TIMELINES}/{name}/entries", params={"limit": 1})

    def due():
        reply = api.get("/v1/users/ann/due", params={"from": hour(1), "to": hour(3)})
        return [(item["id"], item["refType"]) for item in ok(reply).json()["items"]]

    # Indexes are filled in the order of their misses, so this one would come first.
    assert not is_hit(read("a"))
    expected = [(id, name) for id in ("e1", "e2") for name in sizes]
    assert due() == expected
    wait_until("the others are hits", lambda: all(is_hit(read(it)) for it in ("b", "c", "small")))
    assert due() == expected
    assert not is_hit(read("a"))

    url = servers.redis_url.replace("//:", "//default:")
    command = ["redis-cli", "--no-auth-warning", "-u", url, "KEYS", f"{prefix}*"]
    keys = subprocess.check_output(command, text=True).split()
    for subject in "index", "entries":
        indexed = {name for name in sizes if f"{prefix}{subject}:ann:{name}" in keys}
        assert indexed == {"b", "c", "small"}


def test_writers_that_wait_for_one_user_leave_the_pool_to_the_others(serve, database):
    with ExitStack() as stack:
        apis = [stack.enter_context(serve(TIMEMACHINE_DATABASE_CONNECTIONS="2")) for _ in "ab"]
        with locked(database, "ann"):
            body = json.dumps({"at": hour(0)})
            writers = [
                stack.enter_context(send(apis[n % 2], "PUT", f"{TIMELINES}/t/entries/e{n}", body))
                for n in range(40)
            ]
            time.sleep(0.3)  # For them to reach the lock.
            for number, api in enumerate(apis):
                ok(api.put("/v1/users/bob/context", json=CONTEXT))
                assert not is_hit(api.get(f"/v1/users/new-{number}/offset"))
            answered, _, _ = select.select([writer.sock for writer in writers], [], [], 0)
            assert answered == []
        assert all(writer.getresponse().status == 200 for writer in writers)
        assert len(ok(apis[0].get(f"{TIMELINES}/t")).json()["entries"]) == 40


def test_a_body_is_counted_until_its_write_ends_though_its_client_hung_up(api, database):
    def put_large():
        return api.put("/v1/users/bob/timelines/t", content=body)

    def is_refused_beside_another():
        with send(api, "PUT", f"{TIMELINES}/t", body) as writer:
            writer.sock.shutdown(socket.SHUT_WR)
            assert writer.sock.recv(1) == b"", "the service has read it all, and seen us go"
        return put_large().status_code == 429

    body = json.dumps(hourly(1)).ljust(16 * MIB).encode()
    with locked(database, "ann"):
        # A caller has one request of this size at a time. On a busy machine, the first can
        # give up on its lock while the second still waits for it, so this may take two tries.
        wait_until("a second is refused", is_refused_beside_another)
    wait_until("the write has ended", lambda: put_large().is_success)


def test_streams_are_limited_in_all_and_for_each_caller(serve):
    secrets = {name: name * 32 for name in "ab"}
    keys = ",".join(f"{name}:read:{secret}" for name, secret in secrets.items())
    # By default streams get six of eight connections, and one backend five of those.
    with (
        serve(TIMEMACHINE_API_KEYS=keys, TIMEMACHINE_MAX_CONNECTIONS="8") as api,
        ExitStack() as of_a,
        ExitStack() as of_b,
    ):

        def listen(caller, streams):
            headers = {"Authorization": f"Bearer {secrets[caller]}"}
            with ExitStack() as attempt:
                request = send(api, "GET", "/v1/users/ann/events", headers=headers)
                reply = attempt.enter_context(request).getresponse()
                if reply.status == 200:
                    streams.enter_context(attempt.pop_all())
                else:
                    assert reply.headers["Retry-After"]
                return reply.status

        assert [listen("a", of_a) for _ in range(6)] == [200] * 5 + [429]
        assert [listen("b", of_b) for _ in range(2)] == [200, 503]
        with send(api, "GET", "/healthz") as probe:
            assert probe.getresponse().status == 200

        of_a.close()
        for _ in range(5):
            wait_until("a closed stream's place is free", lambda: listen("a", of_a) == 200)
        assert listen("a", of_a) == 503


def put_back(api, path):
    """PUTs what GET gives, and checks that nothing but the version changes."""

    def content(reply):
        return {**ok(reply).json(), "version": None, "updatedAt": None}

    given = ok(api.get(path))
    ok(api.put(path, content=given.content))
    assert content(api.get(path)) == content(given)
    return given


def test_an_entry_with_600_overrides_is_taken_back(api):
    entry = with_overrides(600, id="e", until=hour(1))
    ok(api.put(f"{TIMELINES}/t", json={"entries": [entry]}))
    assert len(put_back(api, f"{TIMELINES}/t/entries/e").content) > 64 * 1024


def test_a_timeline_of_long_rules_written_one_by_one_is_taken_back(api):
    for number in range(20):
        ok(api.put(f"{TIMELINES}/t/entries/e{number}", json=LONG_RULE))
    assert len(put_back(api, f"{TIMELINES}/t").json()["entries"]) == 20


def test_long_rules_that_have_ended_do_not_keep_a_later_span_from_being_read(api):
    ok(api.put(f"{TIMELINES}/t", json=hourly(30, **LONG_RULE)))
    later = {"from": "2040-01-01T00:00Z", "to": "2040-01-02T00:00Z"}
    assert ok(api.get("/v1/users/ann/due", params=later)).json()["items"] == []


def as_sent(api, path, accepted):
    """A reply's headers, and its body as it was on the wire."""
    with send(api, "GET", path, headers={"Accept-Encoding": accepted}) as connection:
        reply = connection.getresponse()
        assert reply.status == 200
        return reply.headers, reply.read()


def test_large_replies_are_gzipped_on_request(api):
    for name, size in ("medium", 5), ("large", 50):
        ok(api.put(f"{TIMELINES}/{name}", json=hourly(size, data=LARGE_DATA)))
    paths = [f"{TIMELINES}/{it}" for it in ("medium", "large", "large/calendar.ics")]
    for path in *paths, "/docs/swagger-ui-bundle.js", "/docs/swagger-ui.css", "/openapi.yaml":
        plain_headers, plain = as_sent(api, path, "identity")
        headers, packed = as_sent(api, path, "gzip")
        assert (plain_headers["Content-Encoding"], headers["Content-Encoding"]) == (None, "gzip")
        assert gzip.decompress(packed) == plain, path
        assert len(packed) < len(plain) / 2, path
        assert "accept-encoding" in ",".join(headers.get_all("Vary", [])).lower(), path
        assert headers["ETag"] == plain_headers["ETag"], path


def test_small_replies_and_event_streams_are_not_gzipped(api):
    headers, _ = as_sent(api, "/v1/users/ann/now", "gzip")
    assert headers["Content-Encoding"] is None
    with api.stream("GET", "/v1/users/ann/events", headers={"Accept-Encoding": "gzip"}) as stream:
        assert "content-encoding" not in stream.headers
        assert b"event:" in next(stream.iter_raw())


@pytest.mark.parametrize(
    "route", ["PUT context", "PUT timelines/t/calendar.ics", "POST offset/advance"]
)
def test_a_gzipped_body_is_refused_by_name(api, route):
    method, path = route.split()
    body, headers = gzip.compress(b"{}"), {"Content-Encoding": "gzip"}
    problem = api.request(method, f"/v1/users/ann/{path}", content=body, headers=headers).json()
    assert (problem["status"], problem["field"]) == (400, "Content-Encoding")
    assert "gzip" in problem["detail"]


def test_a_user_is_erased_whose_entries_together_outlast_a_statement(api, database):
    for number in range(12):
        ok(api.put(f"{TIMELINES}/t{number}", json=hourly(1)))
    # Six seconds in all, and statement_timeout is five.
    database.run("""
        CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_sleep(0.5); RETURN OLD; END';
        CREATE TRIGGER slow BEFORE DELETE ON entries FOR EACH ROW EXECUTE FUNCTION dawdle();
    """)
    ok(api.delete("/v1/users/ann"))
    assert api.get("/v1/users/ann").status_code == 404
    assert {"timelines", "entries", "history"} <= set(database.empty_tables())


def add_backlog(database, rows):
    """With ids that no write takes."""
    database.run(f"""
        INSERT INTO outbox (id, user_id, keys, created_ms)
        SELECT -n, 'user-' || n % 1000, ARRAY['time:context:user-' || n % 1000], 0
        FROM generate_series(1, {rows}) n;
    """)


def is_outbox_empty(database):
    return not database.run("SET enable_seqscan = off; SELECT id FROM outbox ORDER BY id LIMIT 1")


def outbox_heap_reads(database):
    """Its scans, and the rows that they read. A connection has reported its own once it is gone."""
    others = """SELECT 1 FROM pg_stat_activity WHERE datname = current_database()
                AND backend_type = 'client backend' AND pid <> pg_backend_pid()"""
    wait_until("the service's connections are gone", lambda: not database.run(others))
    sql = "SELECT seq_scan, seq_tup_read FROM pg_stat_user_tables WHERE relname = 'outbox'"
    scans, rows = database.run(sql)[0].split("|")
    return {"scans": int(scans), "rows": int(rows)}


def advance(api):
    path, headers = "/v1/users/ann/offset/advance", {"Idempotency-Key": "once"}
    return ok(api.post(path, json={"by": "P1D"}, headers=headers)).content


def test_nothing_scans_the_heap_of_a_large_outbox(serve, database):
    with serve() as api:
        first = advance(api)
    add_backlog(database, 200_000)
    database.run("ANALYZE outbox")
    before = outbox_heap_reads(database)

    # It needs another term, and cannot begin one, so nothing drains the outbox.
    with database.locking("cache_term"), serve(REDIS_URL="") as api:
        assert advance(api) == first
        ok(api.delete("/v1/users/ann"))
    assert outbox_heap_reads(database) == before, "a replay or an erase"

    with serve():
        assert is_outbox_empty(database)
    assert outbox_heap_reads(database) == before, "the sweep"

    # The heap is as large as ever, and the planner now knows it to be empty.
    database.run("VACUUM ANALYZE outbox")
    with serve() as api:
        assert advance(api) == advance(api)
        ok(api.delete("/v1/users/ann"))
        wait_until("a read is a hit", lambda: is_hit(api.get("/v1/users/ann/offset")))
    assert outbox_heap_reads(database) == before, "once it is empty"


def test_a_replay_planned_on_an_empty_outbox_does_not_scan_a_large_one(serve, database):
    with serve(TIMEMACHINE_DATABASE_CONNECTIONS="1") as api:
        first = advance(api)
        wait_until("the outbox is empty", lambda: is_outbox_empty(database))
        database.run("VACUUM ANALYZE outbox")
        # After five runs, Postgres may keep one plan for a prepared statement.
        for _ in range(8):
            assert advance(api) == first
        add_backlog(database, 200_000)
        assert advance(api) == first
    assert outbox_heap_reads(database)["rows"] < 1000


def test_an_uncached_service_leaves_nothing_in_the_outbox(serve, database):
    with serve(REDIS_URL="") as api:
        add_backlog(database, 12_000)
        ok(api.put("/v1/users/ann/context", json=CONTEXT))
        ok(api.put(f"{TIMELINES}/t", json=hourly(3)))
        ok(api.delete("/v1/users/ann"))
        wait_until("the outbox is empty", lambda: is_outbox_empty(database))
