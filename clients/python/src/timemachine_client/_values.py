"""Writes Python's own values as the API takes them."""

from collections.abc import Mapping
from datetime import date, time, timedelta, timezone
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

ID_FIELDS = {"id", "userId", "userIds"}
# The caller names the fields inside these, so their names mean nothing.
FREE_FORM_FIELDS = {"data", "headers", "metadata", "times"}
NUMERIC_DURATIONS = {
    "offsetMs": timedelta(milliseconds=1),
    "idleSeconds": timedelta(seconds=1),
    "maxSeconds": timedelta(seconds=1),
    "maxLateSeconds": timedelta(seconds=1),
    "timeoutSeconds": timedelta(seconds=1),
}


def as_json(value: Any, field: str = "", *, is_free_form: bool = False) -> Any:
    """`value`, with nothing left in it that JSON lacks. `field` is the name that it stands under."""
    if isinstance(value, Mapping):
        is_free_form = is_free_form or field in FREE_FORM_FIELDS
        return {
            as_json(name): as_json(inner, "" if is_free_form else name, is_free_form=is_free_form)
            for name, inner in value.items()
        }
    if isinstance(value, list | tuple):
        return [as_json(item, field, is_free_form=is_free_form) for item in value]
    if field in ID_FIELDS and value is not None:
        return as_id(value)
    if isinstance(value, timedelta):
        unit = NUMERIC_DURATIONS.get(field)
        return round(value / unit) if unit else _iso_duration(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timezone):
        if value.utcoffset(None):
            raise ValueError(f"{value} is a fixed offset, and has no DST rules; use a ZoneInfo")
        return "UTC"
    return str(value) if isinstance(value, UUID | ZoneInfo) else value


def as_id(value: object) -> str:
    """Anything else is refused, since `str` would make the user "None" of a missing id."""
    if isinstance(value, str):
        return value
    if isinstance(value, int | UUID) and not isinstance(value, bool):
        return str(value)
    raise TypeError(f"an id or a name is a str, an int or a UUID, and cannot be {value!r}")


def _iso_duration(length: timedelta) -> str:
    """Whole days stay days, and so follow the calendar, as when added to a zoned `datetime`."""
    sign, length = "-" if length < timedelta() else "", abs(length)
    fraction = f".{length.microseconds:06}" if length.microseconds else ""
    rest = f"T{length.seconds}{fraction}S" if length % timedelta(days=1) else ""
    return f"{sign}P{length.days}D{rest}"
