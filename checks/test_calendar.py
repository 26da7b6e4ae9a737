"""Other parsers expand our exports to the instants that the service lists."""

import json
import subprocess
from collections import Counter
from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

import httpx
import icalendar
import recurring_ical_events

from conftest import ROOT

ZONE = "Europe/Berlin"
START, END = datetime(2027, 1, 1, tzinfo=UTC), datetime(2029, 1, 1, tzinfo=UTC)

# Where ical.js departs from RFC 5545: the entry, its right start, and what ical.js makes of it.
ICAL_JS_MISREADS = {
    # It moves a time in a gap back, and takes the second pass through a fold.
    ("0A1B2C3D-0003", "2027-03-28T01:30"): "2027-03-28T00:30",
    ("gap", "2027-03-28T01:30"): "2027-03-28T00:30",
    ("fold", "2027-10-31T00:30"): "2027-10-31T01:30",
}


def instant(value):
    if not isinstance(value, datetime):
        value = datetime.combine(value, time(), ZoneInfo(ZONE))
    return value.astimezone(UTC).replace(microsecond=0)


def minute(value):
    return f"{instant(value):%Y-%m-%dT%H:%M}"


def starts_by_ical_js(file):
    """Each occurrence's id and start. `npm ci` in clients/typescript installs ical.js."""
    command = ["node", ROOT / "clients/typescript/scripts/ical-starts.js", str(END.year)]
    for uid, text in json.loads(subprocess.check_output(command, input=file)):
        start = datetime.fromisoformat(text)
        start = instant(start if start.tzinfo else start.date())
        if START <= start < END:
            yield uid.rpartition("@")[0], minute(start)


def check_export(client, name):
    """Both parsers must agree with the entries route, whose starts are returned."""
    span = {"from": START.isoformat(), "to": END.isoformat(), "limit": 1000}
    items = client.get(f"{name}/entries", params=span).json()["items"]
    ours = [instant(datetime.fromisoformat(item["at"])) for item in items]
    assert ours
    file = client.get(f"{name}/calendar.ics").content

    calendar = icalendar.Calendar.from_ical(file)
    events = recurring_ical_events.of(calendar).between(START, END)
    assert sorted(instant(event["DTSTART"].dt) for event in events) == ours, name
    assert not calendar.get_missing_tzids()
    assert not any(part.errors or "X-INJECTED" in part for part in calendar.walk())

    right = [(item["id"], minute(start)) for item, start in zip(items, ours, strict=True)]
    expected = [(uid, ICAL_JS_MISREADS.get((uid, start), start)) for uid, start in right]
    assert Counter(starts_by_ical_js(file)) == Counter(expected), name
    return ours


def test_exports_expand_to_the_same_instants(url):
    client = httpx.Client(base_url=f"{url}/v1/users/u/timelines/")
    for path in sorted((ROOT / "tests/calendars").iterdir()):
        name = path.stem
        client.put(name, json={"timeZone": ZONE}).raise_for_status()
        target = f"{name}/calendar.ics" if path.suffix == ".ics" else name
        client.put(target, content=path.read_bytes()).raise_for_status()
        check_export(client, name)


def test_an_exported_series_follows_summer_time(url):
    client = httpx.Client(base_url=f"{url}/v1/users/u/timelines/")
    entry = {"at": "2027-01-15 09:00", "rrule": "FREQ=MONTHLY", "timeZone": "America/New_York"}
    client.put("t/entries/e", json=entry).raise_for_status()
    hours = [start.hour for start in check_export(client, "t")]
    assert hours == ([14] * 2 + [13] * 8 + [14] * 2) * 2


def test_rules_that_programs_read_differently_are_spelt_out(url):
    client = httpx.Client(base_url=f"{url}/v1/users/u/timelines/")
    for rule, count in (
        ("FREQ=YEARLY;BYMONTHDAY=15", 22),
        ("FREQ=SECONDLY;INTERVAL=3600;COUNT=3", 3),
    ):
        client.put("t/entries/e", json={"at": "2027-03-15 09:00", "rrule": rule}).raise_for_status()
        assert len(check_export(client, "t")) == count


def test_a_week_number_is_exported_with_its_weekday(url):
    entry = {"at": "2027-05-19 09:00", "rrule": "FREQ=YEARLY;BYWEEKNO=20"}
    httpx.put(f"{url}/v1/users/u/timelines/t/entries/e", json=entry).raise_for_status()
    file = icalendar.Calendar.from_ical(
        httpx.get(f"{url}/v1/users/u/timelines/t/calendar.ics").text
    )
    events = recurring_ical_events.of(file).between(START, END)
    assert [minute(it["DTSTART"].dt) for it in events] == ["2027-05-19T09:00", "2028-05-17T09:00"]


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
