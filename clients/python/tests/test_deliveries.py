"""A test's own webhook, what it was sent, and checking that it came from the service."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from uuid import UUID
from zoneinfo import ZoneInfo

import httpx
import pytest
from flask import Flask, request
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route
from starlette.testclient import TestClient

from timemachine_client import TimeMachineError, WebhookVerificationError, verify_delivery
from timemachine_client.pytest_plugin import TimeMachine

SECRET = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"
DOSE = {"id": "dose", "time": "08:00", "everyDays": 1, "openFor": "PT1H", "title": "약 💊"}


@pytest.fixture
def app():
    """Its `calls` are the body and the headers of each delivery."""
    calls = []

    async def receive(request):
        calls.append((await request.body(), request.headers))
        return Response(status_code=204)

    async def crash(_):
        raise KeyError("no card on file")

    routes = [Route("/hook", receive, methods=["POST"]), Route("/crash", crash, methods=["POST"])]
    client = TestClient(Starlette(routes=routes))
    client.calls = calls
    return client


def enrol(timemachine, user_id):
    timemachine.client.put_timeline(user_id, "plan", {"startDate": "today", "schedule": [DOSE]})


def test_a_webhook_covers_only_its_tests_users_and_goes_with_the_test(timemachine, app):
    with ExitStack() as cleanup:
        other = TimeMachine(timemachine.client, "qa-", cleanup)
        assert other.add_webhook("/hook", through=app, secret=SECRET) == SECRET
        added = other.add_user()
        UUID(added.removeprefix("qa-"))
        for test, users in (timemachine, [timemachine.user_id]), (other, [other.user_id, added]):
            test.set(at="2027-03-01", rate=0)
            for user_id in users:
                enrol(test, user_id)
            test.advance(by="P2D")
        assert timemachine.deliveries() == []
        assert [row["day"] for row in other.deliveries()] == [1, 1, 2, 2]
        [row] = other.deliveries(userId=added, at=datetime(2027, 3, 2, 8, tzinfo=UTC))
        assert (row["day"], row["status"]) == (2, "delivered")
    webhooks = timemachine.client.list_webhooks()["items"]
    assert row["webhook"] not in [webhook["name"] for webhook in webhooks]

    body, headers = app.calls[0]
    assert verify_delivery(body, headers, f"{SECRET}\n")["data"]["title"] == DOSE["title"]
    for wrong in (body + b" ", headers), (body, {}):
        with pytest.raises(WebhookVerificationError):
            verify_delivery(*wrong, SECRET)


def test_a_wait_gives_the_row_or_says_what_did_happen(timemachine, app):
    with pytest.raises(AssertionError, match="Next due: nothing within a year.\nThe log is empty"):
        timemachine.wait_for_delivery(timeout=0)
    timemachine.add_webhook("/hook", through=app)
    timemachine.set(at="2027-03-01", rate=0)
    enrol(timemachine, timemachine.user_id)
    timemachine.advance(to="2027-03-30 08:30", deliver="after")
    assert timemachine.wait_for_delivery(entryId="dose", timeout=60)["day"] == 30
    assert timemachine.wait_for_delivery(reason="closed")["day"] == 1
    with pytest.raises(AssertionError) as raised:
        timemachine.wait_for_delivery(day=2, timeout=timedelta(seconds=0.1))
    assert "30T08:30:00.000Z, at rate 0. Next due: 2027-03-31T08:00" in str(raised.value)
    assert re.search(r"plan/dose day 2 for \S+: skipped, closed, its window", str(raised.value))


def test_a_match_takes_what_a_request_does_and_refuses_what_could_match_nothing(timemachine, app):
    twice = datetime(2027, 11, 7, 1, 30, fold=1, tzinfo=ZoneInfo("America/New_York"))
    timemachine.add_webhook("/hook", through=app)
    timemachine.set(at="2027-11-07", rate=0)
    timemachine.client.put_entry(timemachine.user_id, "plan", 7, {"at": twice})
    timemachine.advance(by="P1D")
    assert len(timemachine.deliveries(entryId=7, at=twice)) == 1
    assert timemachine.deliveries(at=twice.replace(fold=0)) == []
    mistakes = {"entry_id": "7", "at": "2027-11-07 06:30", "status": "sent", "reason": "late"}
    for name, value in {**mistakes, "userId": "stranger"}.items():
        with pytest.raises((TypeError, ValueError), match="; use |needs an offset"):
            timemachine.deliveries(**{name: value})
    added = timemachine.add_user()
    timemachine.client.put_entry(added, "plan", "theirs", {"at": "now+P1D"})
    with pytest.raises(AssertionError, match="Next due: .* plan/theirs"):
        timemachine.wait_for_delivery(entryId="theirs", timeout=0)


@pytest.mark.parametrize(("path", "why"), [("/crash", "no card on file"), ("/hook/", "307")])
def test_what_fails_in_the_app_fails_the_advance(timemachine, app, path, why):
    timemachine.add_webhook(path, through=app)
    timemachine.set(at="2027-03-01", rate=0)
    enrol(timemachine, timemachine.user_id)
    with pytest.raises(TimeMachineError, match=f"delivery_failed.*{why}"):
        timemachine.advance(by="P1D")


def test_through_takes_a_wsgi_app_and_refuses_at_once_what_it_cannot_call(timemachine, app):
    flask, days = Flask("app"), []

    @flask.post("/hook")
    def receive():
        days.append(verify_delivery(request.data, request.headers, secret)["data"]["day"])
        return "", 204

    secret = timemachine.add_webhook("/hook", through=flask)
    timemachine.set(at="2027-03-01", rate=0)
    enrol(timemachine, timemachine.user_id)
    timemachine.advance(by="P2D")
    assert days == [1, 2]
    for unfit in flask.test_client(), app.app, httpx.AsyncClient(), None:
        with pytest.raises((TypeError, ValueError), match="`through`"):
            timemachine.add_webhook("/hook", through=unfit)
    with pytest.raises(ValueError, match="secret is missing"):
        verify_delivery(b"", {}, None)


def test_more_tests_than_the_service_has_webhooks_take_turns(timemachine_client):
    def run_a_test(_):
        with ExitStack() as cleanup:
            test = TimeMachine(timemachine_client, "qa-", cleanup)
            secret = test.add_webhook("http://127.0.0.1:9/")
            with pytest.raises(AssertionError):
                test.wait_for_delivery(timeout=1.5)
            return secret

    with ThreadPoolExecutor(36) as tests:
        assert len(set(tests.map(run_a_test, range(36)))) == 36
