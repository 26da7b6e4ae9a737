"""Another parser expands our exports to the instants that the service lists."""

from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

import httpx
import icalendar
import recurring_ical_events

from conftest import ROOT

ZONE = "Europe/Berlin"
START, END = datetime(2027, 1, 1, tzinfo=UTC), datetime(2029, 1, 1, tzinfo=UTC)


def instant(value):
    if not isinstance(value, datetime):
        value = datetime.combine(value, time(), ZoneInfo(ZONE))
    return value.astimezone(UTC).replace(microsecond=0)


def test_exports_expand_to_the_same_instants(url):
    client = httpx.Client(base_url=f"{url}/v1/users/u/timelines/")
    for path in sorted((ROOT / "tests/calendars").iterdir()):
        name = path.stem
        client.put(name, json={"timeZone": ZONE}).raise_for_status()
        target = f"{name}/calendar.ics" if path.suffix == ".ics" else name
        client.put(target, content=path.read_bytes()).raise_for_status()
        span = {"from": START.isoformat(), "to": END.isoformat(), "limit": 1000}
        items = client.get(f"{name}/entries", params=span).json()["items"]
        ours = [instant(datetime.fromisoformat(item["at"])) for item in items]

        calendar = icalendar.Calendar.from_ical(client.get(f"{name}/calendar.ics").content)
        events = recurring_ical_events.of(calendar).between(START, END)
        assert sorted(instant(event["DTSTART"].dt) for event in events) == ours, name
        assert ours
        assert not calendar.get_missing_tzids()
        assert not any(part.errors or "X-INJECTED" in part for part in calendar.walk())


def test_an_exported_zone_agrees_with_the_zone_it_names(url):
    entry = {"at": "2005-01-01 12:00", "rrule": "FREQ=WEEKLY", "timeZone": "America/New_York"}
    httpx.put(f"{url}/v1/users/u/timelines/t/entries/e", json=entry).raise_for_status()
    text = httpx.get(f"{url}/v1/users/u/timelines/t/calendar.ics").text
    # Under a name that the parser does not know, it must go by the VTIMEZONE.
    files = text, text.replace("America/New_York", "Only in this file")
    named, defined = (
        recurring_ical_events.of(icalendar.Calendar.from_ical(file)).between(2005, 2012)
        for file in files
    )
    assert len(named) > 300
    assert [instant(it["DTSTART"].dt) for it in defined] == [
        instant(it["DTSTART"].dt) for it in named
    ]
