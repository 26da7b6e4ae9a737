"""Goes through the whole programme as a patient who changes their wake time, flies and pauses."""

import pytest
from fastapi.testclient import TestClient

from app import app


@pytest.fixture
def phone(timemachine, monkeypatch):
    with TestClient(app) as phone:
        monkeypatch.setenv("WEBHOOK_SECRET", timemachine.add_webhook("/hooks/time", through=phone))
        yield phone


def test_each_reminder_comes_once_a_day_at_the_patients_own_time(timemachine, phone):
    patient = f"/patients/{timemachine.user_id}"
    routine = {"zone": "Asia/Seoul", "wake": "06:30", "bed": "23:00"}
    timemachine.set(at="2027-03-01T05:00+09:00", rate=0)
    assert phone.post(patient, json=routine).is_success

    # Each advance returns once the app has handled all that came due, so there is nothing to poll.
    timemachine.advance(timeline="sleep", day=8, time="07:00")
    routine["wake"] = "07:45"
    assert phone.put(f"{patient}/routine", json=routine).is_success

    # The phone finds itself in Auckland, where it is 11:00 and the dose's hour is over.
    timemachine.advance(timeline="sleep", day=15, time="07:00")
    routine["zone"] = "Pacific/Auckland"
    assert phone.put(f"{patient}/routine", json=routine).is_success

    timemachine.advance(timeline="sleep", day=21, time="23:00")
    assert phone.post(f"{patient}/pause").is_success
    timemachine.advance(by="P3D")
    assert phone.post(f"{patient}/resume").is_success
    timemachine.advance(by="P30D")

    messages = phone.get(f"{patient}/messages").json()
    sent = {(it["day"], it["reminder"]): it["local_time"][5:16] for it in messages}
    assert len(messages) == len(sent) == 42 * 5 - 1
    assert [sent[day, "diary"] for day in (1, 8, 9)] == [
        "03-01T06:30",
        "03-08T06:30",
        "03-09T07:45",
    ]
    assert [sent[15, "diary"], sent[15, "nudge"]] == ["03-15T11:00", "03-15T11:00"]
    [missed] = timemachine.deliveries(status="skipped")
    assert (missed["day"], missed["entryId"], missed["reason"]) == (15, "dose", "closed")
    assert [sent[21, "dose"], sent[22, "dose"]] == ["03-21T08:00", "03-25T08:00"]
    # Auckland's clocks went back on 4 April.
    assert sent[42, "wind"] == "04-14T22:00"
    assert all("13:00" <= sent[day, "survey"][6:] < "16:00" for day in range(1, 43))


def test_a_delivery_that_is_not_signed_is_refused(phone):
    assert phone.post("/hooks/time", json={"type": "entry.due"}).status_code == 400
