"""Stores reminders that fall due at given real times, for the service and for graphile-worker."""

import json
import time
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from rig import COPIED_COLUMNS, Rig

DAY_MS = 86_400_000


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def instant(ms: int) -> str:
    moment = datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=ms)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def instant_in_sql(ms: str) -> str:
    moment = f"timestamp 'epoch' + ({ms}) * interval '1 millisecond'"
    return f"""to_char({moment}, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')"""


def timeline(times_ms: Sequence[int]) -> str:
    entries = [
        {"id": f"e{n}", "at": instant(ms), "title": f"Reminder {n}", "data": {"channel": "push"}}
        for n, ms in enumerate(times_ms)
    ]
    return json.dumps({"entries": entries})


def store_reminders(rig: Rig, users: int, times_ms: Sequence[int], gap_ms: int = 0) -> None:
    """Replaces all timelines: user-0's through the API, and user n's with a copy n gaps later.

    The webhook must be there already, so that user-0 has a watermark to copy and no walk is needed.
    """
    rig.sql("TRUNCATE timelines, entries, watermarks")
    rig.setup.send("PUT", "/v1/users/user-0/timelines/trial", timeline(times_ms))
    first = int(rig.sql("SELECT id FROM timelines"))
    numbers, shift = f"generate_series(1::bigint, {users - 1}) n", f"n * {gap_ms}"
    same = f"ref_type, {COPIED_COLUMNS}"
    at, later = instant_in_sql("at_ms"), instant_in_sql(f"at_ms + {shift}")
    rig.sql(
        # Skips the check of each entry's foreign key, which is slower than the copying.
        "SET session_replication_role = replica; "
        f"INSERT INTO timelines (id, user_id, document, {same}) OVERRIDING SYSTEM VALUE "
        f"SELECT id + n, 'user-' || n, replace(document, 'user-0', 'user-' || n), {same} "
        f"FROM timelines, {numbers}; "
        f"SELECT setval(pg_get_serial_sequence('timelines', 'id'), {first + users}); "
        "INSERT INTO entries (timeline_id, id, at_ms, score, document) "
        f"SELECT timeline_id + n, id, at_ms + {shift}, score + {shift}, "
        f"replace(document, {at}, {later}) FROM entries, {numbers} ORDER BY n; "
        "INSERT INTO watermarks (user_id, collected_ms, epoch, wake_ms) "
        f"SELECT 'user-' || n, collected_ms, epoch, wake_ms + {shift} FROM watermarks, {numbers}"
    )
    rig.sql("VACUUM ANALYZE timelines, entries, watermarks")
    rig.sql("CHECKPOINT")
    require_ahead(min(times_ms))


def store_jobs(rig: Rig, due_ms: int) -> None:
    """Gives graphile-worker the payloads of the service's last burst, with their times moved."""
    payload = f"replace(body, {instant_in_sql('reached_ms')}, '{instant(due_ms)}')::json"
    job = f"('deliver', {payload}, NULL, '{instant(due_ms)}', NULL, NULL, NULL, NULL)"
    rig.sql(
        "SELECT count(*) FROM graphile_worker.add_jobs(ARRAY("
        f"SELECT {job}::graphile_worker.job_spec FROM deliveries "
        "WHERE reached_ms = (SELECT max(reached_ms) FROM deliveries)))"
    )
    rig.sql("VACUUM ANALYZE graphile_worker._private_jobs")
    rig.sql("CHECKPOINT")
    require_ahead(due_ms)


def require_ahead(due_ms: int) -> None:
    if now_ms() > due_ms:
        raise RuntimeError("the users fell due before they had all been stored")
