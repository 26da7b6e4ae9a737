"""Both clients send each kind of request, and raise on a refusal."""

from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from threading import Barrier

import httpx
import pytest

from conftest import KEY
from timemachine_client import AsyncClient, Client, TimeMachineError


def test_the_package_is_installed_with_its_types():
    assert "site-packages" in str(files("timemachine_client"))
    assert (files("timemachine_client") / "py.typed").is_file()


def test_a_refused_jump_raises(timemachine_client):
    with pytest.raises(TimeMachineError, match="^403 travel_not_allowed: "):
        timemachine_client.advance_offset("real-person", {"by": "P1D"})


def test_calls_at_once_share_no_pool_and_later_ones_reuse_their_connections(url):
    users, sockets = ["a", "b", "c"], set()
    together = Barrier(len(users), timeout=30)

    def hold_the_connection(response):
        sockets.add(response.extensions["network_stream"].get_extra_info("socket"))
        together.wait()

    # If they shared a pool of one connection, they could never all hold a reply.
    limits = httpx.Limits(max_connections=1, keepalive_expiry=None)
    with (
        Client(url, KEY, limits=limits, event_hooks={"response": [hold_the_connection]}) as client,
        ThreadPoolExecutor(len(users)) as threads,
    ):
        for _ in range(2):
            assert [now["userId"] for now in threads.map(client.get_now, users)] == users
    assert [socket.fileno() for socket in sockets] == [-1] * len(users), "one each, now closed"


@pytest.mark.anyio
async def test_the_async_client_answers_and_raises(url):
    user = "auth0|a/b+c?d#é%41"
    async with AsyncClient(url, lambda: KEY) as client:
        assert (await client.put_context(user, {"timeZone": "Asia/Seoul"}))["userId"] == user
        with pytest.raises(TimeMachineError) as raised:
            await client.put_context(user, {"timeZone": "Seoul"})
        assert await client.erase_user(user) is None
    error = raised.value
    assert (error.status, error.code, error.field) == (422, "invalid_value", "timeZone")
    assert "Asia/Seoul" in error.detail and error.headers["X-Request-Id"]


def test_queries_headers_and_calendars(timemachine):
    client, user = timemachine.client, timemachine.user_id
    timemachine.set(at="2027-03-01", rate=0)
    entries = [{"id": "visit", "at": "2027-03-02 09:00", "title": "진료"}]
    client.put_timeline(user, "trial", {"startDate": "today", "entries": entries})
    client.put_calendar(user, "copy", client.get_calendar(user, "trial"))
    page = client.list_entries(user, "copy", from_="2027-03-02T00:00:00+09:00", overlapping=True)
    assert [item["title"] for item in page["items"]] == ["진료"]
    assert client.pause_timeline(user, "trial")["pauses"][0]["through"] is None
    assert client.resume_timeline(user, "trial", {"on": "tomorrow"})["pauses"] == []

    for _ in range(2):
        moved = client.advance_offset(user, {"by": "P1D"}, idempotency_key="once")
    assert client.get_now(user)["date"] == "2027-03-02"
    client.delete_offset(user, if_match=f'"{moved["version"]}"')
    assert client.get_now(user)["offsetMs"] == 0


def test_a_template_lists_its_users_and_a_rollout_can_be_tried(timemachine):
    client, user = timemachine.client, timemachine.user_id
    timemachine.set(at="2027-03-11", rate=0)
    client.put_template("plan", {"days": 14, "schedule": [{"id": "warn", "fromEnd": -3}]})
    client.put_timeline(user, "t", {"template": "plan", "startDate": "2027-03-01T09:00:00Z"})
    [item] = client.list_template_users("plan", day=11, ends_before="now+P5D")["items"]
    assert (item["userId"], item["lastDate"]) == (user, "2027-03-14")
    client.put_template("plan", {"days": 21})
    assert client.start_rollout("plan", {"users": user, "dryRun": True})["remaining"] == 1


@pytest.mark.parametrize("name", ["", ".", ".."])
def test_a_name_cannot_lead_to_another_route(timemachine, name):
    with pytest.raises(ValueError, match="cannot be an id"):
        timemachine.client.delete_timeline(timemachine.user_id, name)


def test_a_proxys_error_has_no_code(url):
    proxy = httpx.MockTransport(lambda _: httpx.Response(502, text="<h1>Bad gateway</h1>"))
    with Client(url, transport=proxy) as client, pytest.raises(TimeMachineError) as raised:
        client.get_now("qa-1")
    assert (raised.value.status, raised.value.code) == (502, None)
