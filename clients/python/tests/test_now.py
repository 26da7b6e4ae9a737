"""`now()` is each request's own user's time, and the app chooses what an outage does."""

import asyncio
import gc
import socket
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from freezegun import freeze_time
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from starlette.testclient import TestClient

from conftest import KEY
from timemachine_client import (
    AsyncClient,
    TimeMachineError,
    TimeMachineMiddleware,
    now,
    now_of,
    require_scope,
    user_time,
)

pytestmark = pytest.mark.anyio

MARCH = datetime(2001, 3, 1, tzinfo=UTC)


def is_real(instant):
    return abs(instant - datetime.now(UTC)) < timedelta(minutes=1)


def in_a_thread(_):
    return PlainTextResponse(now().isoformat())


async def on_the_loop(request):
    return in_a_thread(request)


def header(scope):
    return Headers(scope=scope).get("user")


async def visit(client, user, endpoint=in_a_thread, user_id=header, **options):
    app = Starlette(routes=[Route("/", endpoint)])
    app.add_middleware(TimeMachineMiddleware, client=client, user_id=user_id, **options)
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as browser:
        reply = await browser.get("http://app/", headers={"user": user} if user else {})
    return datetime.fromisoformat(reply.text)


@pytest.fixture
def closed_url():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unheard.getsockname()[1]}"


async def test_requests_at_once_keep_their_own_time_with_one_read_each(timemachine, url):
    timemachine.set(at="2001-03-01", rate=0)
    reads, together = [], asyncio.Barrier(3)

    async def count(request):
        reads.append(request)

    async def endpoint(request):
        await together.wait()
        assert is_real(datetime.fromtimestamp(time.time(), UTC))
        reply = in_a_thread(request)
        await together.wait()
        return reply

    async with AsyncClient(url, KEY, event_hooks={"request": [count]}) as client:
        users = [timemachine.user_id, "real-person", None]
        moved, unmoved, nobody = await asyncio.gather(*(visit(client, u, endpoint) for u in users))
    assert moved == MARCH and is_real(unmoved) and is_real(nobody)
    assert len(reads) == 2


async def test_a_sync_endpoint_and_an_async_lookup(timemachine, url):
    async def look_up(scope):
        return header(scope)

    timemachine.set(at="2001-03-01", rate=0)
    async with AsyncClient(url, KEY) as client:
        assert await visit(client, timemachine.user_id, user_id=look_up) == MARCH
    assert is_real(now())


def test_time_runs_at_the_users_rate(timemachine):
    timemachine.set(at="2001-03-01", rate=1000)
    with user_time(timemachine.client.get_now(timemachine.user_id)):
        before = now()
        time.sleep(0.06)
        assert timedelta(minutes=1) <= now() - before < timedelta(days=1)
    assert is_real(now())


async def test_an_outage_fails_unless_the_app_chooses_real_time(closed_url, caplog):
    async with AsyncClient(closed_url) as client:
        with pytest.raises(httpx.TransportError):
            await visit(client, "qa-1")
        assert is_real(await visit(client, "qa-1", when_unreachable="real-time"))
    assert "Using real time" in caplog.text


async def test_real_time_covers_a_503_but_not_a_wrong_key(url):
    async with AsyncClient(url, transport=httpx.MockTransport(lambda _: httpx.Response(503))) as c:
        assert is_real(await visit(c, "qa-1", when_unreachable="real-time"))
    async with AsyncClient(url, "wrong") as client:
        with pytest.raises(TimeMachineError, match="401"):
            await visit(client, "qa-1", when_unreachable="real-time")


def app_with(client, endpoint=in_a_thread, user_id=header):
    app = Starlette(routes=[Route("/", endpoint)])
    app.add_middleware(TimeMachineMiddleware, client=client, user_id=user_id)
    return TestClient(app)


def test_each_request_may_have_an_event_loop_of_its_own(timemachine):
    timemachine.set(at="2001-03-01", rate=0)
    sockets = []

    async def keep(response):
        sockets.append(response.extensions["network_stream"].get_extra_info("socket"))

    browser = app_with(AsyncClient(event_hooks={"response": [keep]}))
    for _ in range(3):
        assert browser.get("/", headers={"user": timemachine.user_id}).text == MARCH.isoformat()
    assert [socket.fileno() for socket in sockets] == [-1] * 3, "each is closed with its loop"


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_loops_that_are_closed_by_hand_are_not_kept(url):
    client, loops = AsyncClient(url, KEY), weakref.WeakSet()
    for _ in range(5):
        loops.add(loop := asyncio.new_event_loop())
        loop.run_until_complete(client.get_now("qa-1"))
        loop.close()
    gc.collect()
    gc.collect()
    assert set(loops) == {loop}


@pytest.mark.parametrize("endpoint", [in_a_thread, on_the_loop])
def test_freezegun_does_not_reach_a_users_time(timemachine, endpoint):
    timemachine.set(at="2001-03-01", rate=1)
    browser = app_with(AsyncClient(), endpoint)
    with freeze_time("2040-01-01"):
        seen = browser.get("/", headers={"user": timemachine.user_id}).text
        assert browser.get("/").text == "2040-01-01T00:00:00+00:00"
        with pytest.raises(AssertionError):
            timemachine.wait_for_delivery(timeout=0.1)
    assert MARCH <= datetime.fromisoformat(seen) < MARCH + timedelta(minutes=1)
    with user_time(timemachine.client.get_now(timemachine.user_id)), freeze_time("2040-01-01"):
        assert MARCH <= now() < MARCH + timedelta(minutes=1)


@pytest.mark.parametrize("user_id", [0, 7])
def test_the_middleware_takes_a_number_as_an_id(timemachine_client, user_id):
    timemachine_client.put_offset(str(user_id), {"at": "2001-03-01", "rate": 0})
    assert app_with(AsyncClient(), user_id=lambda _: user_id).get("/").text == MARCH.isoformat()


def test_where_the_context_is_lost_the_request_has_the_time_and_now_can_raise(timemachine):
    def endpoint(request):
        with ThreadPoolExecutor() as threads:
            assert isinstance(threads.submit(now).exception(), LookupError)
            now()
            return PlainTextResponse(threads.submit(now_of, request).result().isoformat())

    timemachine.set(at="2001-03-01", rate=0)
    browser = app_with(AsyncClient(), endpoint)
    require_scope()
    try:
        assert browser.get("/", headers={"user": timemachine.user_id}).text == MARCH.isoformat()
        assert is_real(datetime.fromisoformat(browser.get("/").text))
    finally:
        require_scope(False)
    with pytest.raises(LookupError):
        now_of({})
