"""The service works behind PgBouncer, in session mode and in transaction mode."""

import os
import signal
import subprocess

import pytest

import workload
from conftest import BINARY
from pooler import pooled, settings_for
from releases.servers import environment, private_servers, wait_until


@pytest.fixture(params=["session", "transaction"])
def mode(request):
    return request.param


@pytest.fixture
def serve(servers, mode):
    """Gives a function that starts one more instance behind the same pooler."""
    database = servers.new_database()
    shared = {"TIMEMACHINE_KEY_PREFIX": f"{database.url[-32:]}:", **settings_for(mode, database)}
    with pooled(database, mode) as pooler:
        yield lambda **settings: servers.serve(pooler, shared | settings)


def test_many_users_read_and_write_at_once(serve):
    # The defaults of both.
    with serve() as client:
        workload.read_and_write(client)
        workload.get_hits(client)


def test_a_stream_hears_of_a_write_on_another_instance(serve):
    # No heartbeat comes to the rescue of a lost notification. Two instances share the pooler's 20.
    settings = {"TIMEMACHINE_HEARTBEAT_SECONDS": "300", "TIMEMACHINE_DATABASE_CONNECTIONS": "2"}
    with serve(**settings) as client, serve(**settings) as writer:
        workload.follow_a_stream(client, writer)


def test_a_rollout_and_a_stepping_advance_reach_the_receiver(serve, receiver):
    with serve(TIMEMACHINE_WEBHOOK_HOSTS=receiver.host) as client:
        workload.roll_out_and_step(client, receiver)


def test_transaction_mode_with_no_direct_url_is_refused(servers):
    with pooled(servers.new_database(), "transaction") as pooler:
        env = environment(DATABASE_URL=pooler.url)
        run = subprocess.run([BINARY, "migrate"], env=env, capture_output=True, check=False)
    assert run.returncode != 0 and b"set TIMEMACHINE_DATABASE_DIRECT_URL" in run.stderr


def test_it_is_not_ready_while_postgres_is_down_behind_the_pooler(mode):
    with private_servers(BINARY) as servers:
        database = servers.new_database()
        with (
            pooled(database, mode) as pooler,
            servers.serve(pooler, settings_for(mode, database)) as client,
        ):
            os.kill(servers.postgres_pid, signal.SIGINT)
            wait_until("it is not ready", lambda: client.get("/readyz").status_code == 503)
            # Each new login that the pooler answers by itself is a chance to be fooled.
            for _ in range(20):
                assert client.put("/v1/users/u/offset", json={"offsetMs": 1}).status_code == 503
                assert client.get("/readyz").status_code == 503
            assert client.get("/healthz").status_code == 200
