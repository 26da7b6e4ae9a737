"""The fixture steps through reminders, shares its clock, and leaves nothing behind."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from conftest import KEY
from timemachine_client import Client, TimeMachineError


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        item = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["data"]
        time.sleep(self.server.delay)
        self.server.dates.append(self.server.client.get_now(item["userId"])["date"])
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def app(timemachine):
    """Has a daily reminder, and keeps the user's date at each one."""
    client, user = timemachine.client, timemachine.user_id
    with HTTPServer(("127.0.0.1", 0), Hook) as app:
        app.client, app.dates, app.status, app.delay = client, [], 204, 0
        threading.Thread(target=app.serve_forever, daemon=True).start()
        timemachine.set(at="2037-03-01", rate=0)
        timemachine.add_webhook(f"http://127.0.0.1:{app.server_port}")
        schedule = [{"id": "diary", "time": "09:00", "everyDays": 1}]
        client.put_timeline(user, "trial", {"startDate": "today", "schedule": schedule})
        yield app
        app.shutdown()


def test_advance_returns_once_each_reminder_is_handled_on_its_day(timemachine, app):
    assert timemachine.advance(by="P3D")["deliveries"] == 3
    assert app.dates == ["2037-03-01", "2037-03-02", "2037-03-03"]
    timemachine.advance(by="P3D", deliver="none")
    assert len(app.dates) == 3


def test_a_failed_step_says_which_reminder_and_why(timemachine, app):
    app.status = 500
    with pytest.raises(TimeMachineError, match="delivery_failed: .*diary.*500"):
        timemachine.advance(by="P3D")


def test_a_step_may_outlast_the_clients_timeout(timemachine, app, url):
    app.delay = 1
    with Client(url, KEY, timeout=0.5) as client:
        moved = client.advance_offset(timemachine.user_id, {"by": "P1D", "deliver": "step"})
    assert moved["deliveries"] == 1


def test_added_users_share_the_clock(timemachine):
    timemachine.set(at="2027-03-01", rate=0)
    others = [timemachine.add_user(), timemachine.add_user()]
    timemachine.advance(by="P2D")
    timemachine.set_rate(2)
    readings = timemachine.client.get_now_for_users({"userIds": others})["items"]
    assert [(it["date"], it["rate"]) for it in readings] == [("2027-03-03", 2)] * 2


def test_a_failed_test_leaves_nothing_behind(pytester, monkeypatch, timemachine_client):
    monkeypatch.setenv("TIMEMACHINE_USER_PREFIX", "qa-inner-")
    pytester.makepyfile("""
        from pathlib import Path

        def test_fails(timemachine):
            timemachine.set(at="2027-03-01")
            timemachine.add_user(), timemachine.add_user()
            assert len(timemachine.client.list_users(prefix="qa-inner-")["items"]) == 3
            Path("clock").write_text(timemachine.client.get_offset(timemachine.user_id)["clock"])
            assert False
    """)
    pytester.runpytest_subprocess().assert_outcomes(failed=1)
    assert timemachine_client.list_users(prefix="qa-inner-")["items"] == []
    with pytest.raises(TimeMachineError, match="404"):
        timemachine_client.get_clock((pytester.path / "clock").read_text())
