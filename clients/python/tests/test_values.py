"""Python's own values are sent as the API takes them."""

from datetime import UTC, date, datetime, time, timedelta, timezone
from uuid import uuid4
from zoneinfo import ZoneInfo

import pytest

BERLIN = ZoneInfo("Europe/Berlin")


def test_dates_times_and_zones(timemachine):
    client, user = timemachine.client, timemachine.user_id
    assert client.put_context(user, {"timeZone": UTC})["timeZone"] == "UTC"
    with pytest.raises(ValueError, match="use a ZoneInfo"):
        client.put_context(user, {"timeZone": timezone(timedelta(hours=9))})
    routine = {"timeZone": BERLIN, "dayStart": time(4), "times": {"id": time(6, 30)}}
    assert client.put_context(user, routine)["times"] == {"id": "06:30"}
    for at in datetime(2027, 3, 1, 8, tzinfo=UTC), datetime.fromisoformat("2027-03-01 09:00"):
        timemachine.set(at=at, rate=0)
        assert client.get_now(user)["now"] == "2027-03-01T08:00:00.000Z"

    at = datetime(2027, 3, 2, 9, 0, 0, 123456, tzinfo=BERLIN)
    entry = {
        "id": 5,
        "at": at,
        "openFor": timedelta(minutes=90),
        "data": {"id": 5, "on": at.date()},
    }
    client.put_timeline(user, "t", {"startDate": date(2027, 3, 1), "entries": (entry,)})
    [item] = client.list_entries(user, "t", from_=at - timedelta(hours=1))["items"]
    assert (item["id"], item["until"]) == ("5", "2027-03-02T09:30:00.123Z")
    assert item["data"] == {"id": 5, "on": "2027-03-02"}


@pytest.mark.parametrize(
    "by",
    [timedelta(days=28), timedelta(days=-1, hours=1), timedelta(milliseconds=1500), timedelta()],
)
def test_a_timedelta_moves_a_clock_as_it_does_a_zoned_datetime(timemachine, by):
    start = datetime(2027, 3, 1, 9, tzinfo=BERLIN)
    timemachine.client.put_context(timemachine.user_id, {"timeZone": BERLIN})
    timemachine.set(at=start, rate=0)
    moved = timemachine.advance(by=by, deliver="none")
    assert datetime.fromisoformat(moved["to"]) == start + by


def test_a_timedelta_is_a_number_where_the_api_counts_in_a_unit(timemachine):
    offset = timemachine.set(offsetMs=timedelta(days=1), expiry={"idleSeconds": timedelta(hours=1)})
    assert (offset["offsetMs"], offset["expiry"]["idleSeconds"]) == (86_400_000, 3600)
    timemachine.advance(by="PT1S", timeoutSeconds=timedelta(seconds=5))


def test_ids_are_text_wherever_they_stand(timemachine):
    client, ids = timemachine.client, [0, uuid4(), "seven"]
    assert [client.get_now(it)["userId"] for it in ids] == list(map(str, ids))
    readings = client.get_now_for_users({"userIds": ids})["items"]
    assert [it["userId"] for it in readings] == list(map(str, ids))
    key, move = uuid4(), {"by": "P1D"}
    first = client.advance_offset(timemachine.user_id, move, idempotency_key=key)
    assert client.advance_offset(timemachine.user_id, move, idempotency_key=key) == first


@pytest.mark.parametrize("missing", [None, True, 1.0, object()])
def test_nothing_else_becomes_an_id(timemachine_client, missing):
    with pytest.raises(TypeError, match="an id or a name"):
        timemachine_client.erase_user(missing)
