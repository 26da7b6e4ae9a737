"""Reads the delivery log of a test's users, picks rows out of it, and puts it into words."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any, TypedDict, get_args

from .._client import Client
from .._values import as_id
from ..schemas import Delivery, DeliveryStatus, EntryIdLike, UserIdLike

KNOWN_VALUES = {
    "status": list(get_args(DeliveryStatus)),
    "reason": [
        "passed",
        "closed",
        "withdrawn",
        "unlistable",
        "too_late",
        "backlog_full",
        "disabled",
    ],
}
ROWS_SHOWN = 20
EMPTY_LOG = "The log is empty. A row needs a webhook, and a clock that runs or is advanced past it."


class Match(TypedDict, total=False):
    """The values that a delivery must have."""

    userId: UserIdLike
    webhook: str
    refType: str
    entryId: EntryIdLike
    day: int
    at: str | datetime
    title: str
    status: DeliveryStatus
    reason: str


def read_log(client: Client, user_ids: Iterable[str]) -> list[Delivery]:
    """Oldest first."""
    rows = [row for user_id in user_ids for row in reversed(list(_newest_first(client, user_id)))]
    return sorted(rows, key=lambda row: row["reachedAt"])


def _newest_first(client: Client, user_id: str) -> Iterator[Delivery]:
    cursor = None
    while True:
        page = client.list_user_deliveries(user_id, limit=1000, cursor=cursor)
        yield from page["items"]
        if not (cursor := page["nextCursor"]):
            return


def matching(rows: list[Delivery], match: Match) -> list[Delivery]:
    wanted = {name: _as_logged(name, value) for name, value in match.items() if value is not None}
    return [row for row in rows if all(row.get(name) == wanted[name] for name in wanted)]


def _as_logged(name: str, value: Any) -> object:
    """A misspelt name or value is refused, or a test that expects no rows would pass by mistake."""
    if name not in Match.__annotations__:
        raise TypeError(f"cannot match by {name}; use {', '.join(Match.__annotations__)}")
    if name in KNOWN_VALUES and value not in KNOWN_VALUES[name]:
        raise ValueError(f"no {name} is {value!r}; use {', '.join(KNOWN_VALUES[name])}")
    if name == "at":
        at = value if isinstance(value, datetime) else datetime.fromisoformat(str(value))
        if at.tzinfo is None:
            raise ValueError(f"`at` needs an offset or a zone, and {value} has none")
        return at.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    if name == "day":
        return int(value)
    return as_id(value) if name.endswith("Id") else value


def describe_clock(client: Client, user_ids: list[str]) -> str:
    """What the clock that these users share reads, and what is next due for any of them."""
    clock = client.get_now(user_ids[0])
    pages = [client.list_due(it, after=clock["now"], through="now+P1Y", limit=1) for it in user_ids]
    ahead = [f"{it['at']} {it['refType']}/{it['id']}" for page in pages for it in page["items"]]
    first = min(ahead, default="nothing within a year")
    return f"The clock reads {clock['now']}, at rate {clock['rate']:g}. Next due: {first}."


def describe_log(rows: list[Delivery], match: Match) -> str:
    """The last rows, and the last of those that differ from `match` only in what became of them."""
    if not rows:
        return EMPTY_LOG
    subject = match.copy()
    subject.pop("status", None)
    subject.pop("reason", None)
    chosen = {row["id"] for row in matching(rows, subject)[-ROWS_SHOWN:] + rows[-ROWS_SHOWN:]}
    lines = [_line(row) for row in rows if row["id"] in chosen]
    return "\n  ".join([f"From the log ({len(lines)} of {len(rows)}):", *lines])


def _line(row: Delivery) -> str:
    day = "" if row["day"] is None else f" day {row['day']}"
    why = "".join(f", {text}" for text in (row.get("reason"), row["lastError"]) if text)
    return f"{row['at']} {row['refType']}/{row['entryId']}{day} for {row['userId']}: {row['status']}{why}"
