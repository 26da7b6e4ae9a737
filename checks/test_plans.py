"""No statement reads more as its tables grow, whenever they were analysed and it was planned.

An instance with one connection makes every kind of request on a new database, which prepares its
statements. The tables are then filled, and it makes them all again while Postgres logs each plan.
"""

import json
import re

import pytest

from releases import seed
from releases.endpoint import endpoint
from releases.replies import send
from releases.servers import Database, wait_until
from workload import call

ROWS = 30_000
# What a scan may read beyond the pages of the rows that it yields. A whole table or index has over 250.
SPARE_PAGES = 160
GAUGES = re.compile("AS pending|Since when something has waited")
LARGE = "users/large"

# For each table, what differs in the nth copy of one of its rows.
OTHER = "'user_id', 'other-' || n"
NEW_DELIVERY = "'id', md5(random()::text), 'seq', -n, 'attempts', 1"
COPIES = [
    ("contexts", "true", OTHER),
    ("offsets", "clock IS NULL AND stepping IS NULL", OTHER),
    ("timelines", "template IS NULL", f"{OTHER}, 'id', -n"),
    ("timelines", "template = 'crowded'", f"{OTHER}, 'id', -{ROWS} - n, 'ref_type', 'crowded'"),
    ("entries", "true", "'timeline_id', -n"),
    ("history", "true", f"{OTHER}, 'created_ms', created_ms - n"),
    ("offset_history", "true", OTHER),
    ("idempotency", "timeline_id IS NOT NULL", f"{OTHER}, 'timeline_id', -n"),
    ("chunks", "true", f"{OTHER}, 'content', ''"),
    ("earlier_entries", "true", f"{OTHER}, 'timeline_id', -n"),
    ("watermarks", "true", f"{OTHER}, 'wake_ms', 4000000000000, 'turn_ms', null"),
    ("deliveries", "status = 'delivered'", f"{OTHER}, {NEW_DELIVERY}"),
    ("deliveries", "status = 'skipped'", f"{OTHER}, {NEW_DELIVERY}, 'seq', n"),
    (
        "deliveries",
        "status = 'pending' AND retry_ms > 0",
        f"{OTHER}, {NEW_DELIVERY}, 'seq', 0, 'retry_ms', 4000000000000",
    ),
    ("queues", "true", f"{OTHER}, 'ready_ms', 4000000000000, 'after_seq', 4000000000000"),
    # One user with much of everything.
    ("entries", "id = 'own'", "'id', 'e' || n, 'score', score - n, 'at_ms', at_ms - n"),
    ("history", "user_id = 'large'", "'version', -n, 'created_ms', created_ms - n"),
    ("deliveries", "user_id = 'large' AND status = 'delivered'", NEW_DELIVERY),
]


def fill(database):
    for table, sample, changes in COPIES:
        database.run(
            f"""INSERT INTO {table} OVERRIDING SYSTEM VALUE SELECT copy.*
                FROM (SELECT * FROM {table} WHERE {sample} LIMIT 1) AS t, generate_series(1, {ROWS}) n,
                     json_populate_record(t::{table}, json_build_object({changes})) AS copy"""
        )
    database.run("UPDATE timelines SET entry_bytes = 3000000 WHERE user_id = 'large'")


def use_everything(client, database, tag):
    """With users and entries of its own, named after `tag`."""
    for request in seed.WRITES + seed.READS:
        renamed = re.sub(r"\b(qa-|hook-\w+)", rf"\1{tag}", json.dumps(request))
        assert send(client, json.loads(renamed)).status_code < 500, renamed
    running = f"users/running-{tag}"
    call(client, "PUT", f"{running}/offset", {"at": "2027-03-01", "rate": 0})
    call(client, "PUT", f"{running}/timelines/t/entries/e", {"at": "2027-03-01 00:00:00.1"})
    call(client, "PATCH", f"{running}/offset", {"rate": 1})
    wait_until("it is collected", lambda: call(client, "GET", f"{running}/deliveries")["items"])

    entry, at = f"{LARGE}/timelines/t/entries/{tag}", f"2027-03-0{len(tag)}"
    call(client, "PUT", entry, {"at": at, "openFor": "1h"})
    call(client, "GET", entry)
    call(client, "POST", f"{entry}/shift", {"by": "1m"}, headers={"Idempotency-Key": tag})
    call(client, "POST", f"{LARGE}/offset/advance", {"to": f"{at} 12:00", "deliver": "step"})
    call(client, "DELETE", entry)
    for read in f"timelines/t/entries?from={at}&", "history?", "offset/history?":
        call(client, "GET", f"{LARGE}/{read}limit=5")
    for log in LARGE, "webhooks/all", "webhooks/failing":
        for only in "", "status=failed&", "reason=closed&", "reason=too_late&":
            call(client, "GET", f"{log}/deliveries?{only}limit=5")
    for only in "", "day=1&":
        call(client, "GET", f"templates/crowded/users?{only}limit=5")
    keyed = {"Idempotency-Key": tag}
    call(client, "POST", "templates/course/rollout", {"dryRun": True}, headers=keyed)
    call(client, "PUT", "templates/brief", {"days": 1})
    call(client, "PUT", "templates/brief/copies", {"versions": [{"days": 2}]})
    call(client, "GET", "templates/course/versions")
    call(client, "POST", "templates/brief/rollout", headers=keyed)
    call(client, "DELETE", "templates/brief")
    call(client, "GET", "webhooks/gone/health")
    call(client, "POST", "webhooks/failing/retry", {"userId": f"hook-waiting{tag}"}, headers=keyed)
    database.run(
        f"UPDATE deliveries SET retry_ms = 1 WHERE user_id = 'hook-waiting{tag}' AND retry_ms > 0"
    )
    wait_until(
        "they are due", lambda: not database.run("SELECT 1 FROM deliveries WHERE retry_ms = 1")
    )
    for user in "carer", "paused":
        call(client, "DELETE", f"users/qa-{tag}{user}")


def wasteful_scans(node):
    loops = node["Actual Loops"]
    pages = node["Shared Hit Blocks"] + node["Shared Read Blocks"]
    children = node.get("Plans", [])
    pages -= sum(it["Shared Hit Blocks"] + it["Shared Read Blocks"] for it in children)
    rows = loops * node["Actual Rows"]
    is_much = pages > SPARE_PAGES + 12 * loops + 3 * rows or max(rows, loops) >= ROWS
    if "Relation Name" in node and node["Node Type"].endswith("Scan") and is_much:
        yield f"{node.get('Index Name', node['Relation Name'])}: {pages} pages, {rows} rows"
    for child in children:
        yield from wasteful_scans(child)


def plans_in(log):
    for text in re.findall(r"plan:\n(\t\{\n.*?\n\t\})\n", log, re.DOTALL):
        yield json.loads(text)


@pytest.mark.parametrize("analysed", ["never", "when empty", "when small", "when full"])
def test_no_statement_scans_what_it_does_not_need(servers, analysed):
    database = servers.new_database()
    for setting in (
        "session_preload_libraries = auto_explain",
        "auto_explain.log_min_duration = 0",
        "auto_explain.log_format = json",
        "auto_explain.log_analyze = on",
        "auto_explain.log_buffers = on",
        "auto_explain.log_timing = off",
        "auto_explain.log_nested_statements = on",
    ):
        database.run(f"ALTER DATABASE {database.url.rpartition('/')[2]} SET {setting}")
    unlogged = Database(f"{database.url}?options=-cauto_explain.log_min_duration%3D-1")
    unlogged.run("ALTER SYSTEM SET autovacuum = off; SELECT pg_reload_conf()")
    with (
        endpoint() as host,
        servers.serve(
            database,
            {"TIMEMACHINE_DATABASE_CONNECTIONS": "1", "TIMEMACHINE_WEBHOOK_HOSTS": host},
            cached=False,
        ) as client,
    ):

        def analyse(when):
            if analysed == when:
                unlogged.run("VACUUM ANALYZE")

        analyse("when empty")
        for request in seed.webhooks(host):
            send(client, json.loads(re.sub(r"(hook-\w+)", r"\1*", json.dumps(request))))
        call(client, "PUT", "webhooks/all", {"url": f"http://{host}/200"})
        call(client, "PUT", f"{LARGE}/offset", {"at": "2027-01-01", "rate": 0})
        call(client, "PUT", f"{LARGE}/timelines/t/entries/own", {"at": "2026-01-01"})
        call(client, "PUT", "templates/crowded", {"days": 3})
        call(client, "PUT", "users/one/timelines/t", {"template": "crowded", "startDate": "today"})
        use_everything(client, unlogged, "a")
        if analysed == "when small":
            analyse("when small")
            use_everything(client, unlogged, "bb")
        fill(unlogged)
        analyse("when full")
        start = servers.postgres_log.stat().st_size
        use_everything(client, unlogged, "ccc")
    plans = list(plans_in(servers.postgres_log.read_bytes()[start:].decode()))
    assert len({plan["Query Text"] for plan in plans}) > 90
    wasteful = {
        " ".join(plan["Query Text"].split())[:200]: scans
        for plan in plans
        if (scans := list(wasteful_scans(plan["Plan"])))
    }
    # The two statements of the gauges have to go through what is waiting.
    wasteful = {sql: scans for sql, scans in wasteful.items() if not GAUGES.search(sql)}
    assert not wasteful, json.dumps(wasteful, indent=1)
