"""Today's code keeps the promises of every release that is recorded in checks/releases."""

import copy
import json
import re
import subprocess
from urllib.parse import quote

import pytest
import yaml

from conftest import BINARY, ROOT
from releases.promises import Fact, documented, unlisted
from releases.record import make_dump
from releases.replies import is_hit, lasting_part, send
from releases.seed import TRIAL
from releases.servers import environment, wait_until
from releases.settings import settings
from releases.spec import breaks
from releases.typescript import exported_names

RECORDS = ROOT / "checks/releases"
TODAYS_SPEC = yaml.safe_load((ROOT / "openapi.yaml").read_text(encoding="utf-8"))
CONTEXT = "/v1/users/{userId}/context"
# What replies to a release's data have gained since, as patterns. All else must match byte for byte.
ADDED_TO_EXPORTS = [r"@[\w-]{24}(\.schedule)?\.timemachine", r"SEQUENCE:\d+\r\n"]
ADDED_TO_LOGS = [
    r',"sentAt":"[^"]+"',
    r',"reason":"(too_late|disabled)"',
    ',"hasWindow":true',
    r',"date":"[^"]+"(?=,"title")',
]
ADDED_TO_DAYS = r',"lastDate":[^,]+,"endsAt":[^}]+'
ADDED_SINCE = {
    "1": [',"dateHeld":true', ADDED_TO_DAYS, *ADDED_TO_EXPORTS],
    "2": [ADDED_TO_DAYS, r',"edition":\d+', *ADDED_TO_EXPORTS, *ADDED_TO_LOGS],
}


@pytest.fixture(params=sorted({"1", *(folder.name for folder in RECORDS.glob("[0-9]*"))}))
def number(request):
    return request.param


@pytest.fixture
def release(number):
    """Gives a function that reads one of the release's files."""
    return lambda name: (RECORDS / number / name).read_text(encoding="utf-8")


@pytest.fixture
def database(servers, release):
    database = servers.new_database()
    database.load(release("dump.sql"))
    return database


def unfolded(reply):
    """Where a calendar's line is folded depends on its length."""
    return {**reply, "body": reply["body"].replace("\r\n ", "")}


def with_todays_cursor(exchange, client, cursors):
    """The changelog lists that a log's cursors have changed. Its pages must still be the same."""
    path, _, recorded = exchange["request"]["path"].partition("&cursor=")
    if "/deliveries" not in path:
        return exchange
    path += f"&cursor={cursors[recorded]}" if recorded else ""
    body = exchange["reply"]["body"]
    if following := json.loads(body)["nextCursor"]:
        cursors[following] = client.get(path).json()["nextCursor"]
        body = body.replace(f'"nextCursor":"{following}"', f'"nextCursor":"{cursors[following]}"')
    request, reply = {**exchange["request"], "path": path}, {**exchange["reply"], "body": body}
    return {**exchange, "request": request, "reply": reply}


def test_its_data_gives_the_same_replies(servers, database, release, number):
    misses, cursors = 0, {}
    with servers.serve(database) as client:
        database.await_rollouts()
        wait_until("the outbox is cleared", lambda: not database.run("SELECT id FROM outbox"))
        for recorded in json.loads(release("replies.json")):
            exchange = with_todays_cursor(recorded, client, cursors)
            request = exchange["request"]
            headers = {**request.get("headers", {}), "Cache-Control": "no-cache"}
            from_postgres = send(client, {**request, "headers": headers})
            first, second = send(client, request), send(client, request)
            for response in from_postgres, first, second:
                reply = unfolded(lasting_part(response))
                for added in ADDED_SINCE.get(number, []):
                    reply["body"] = re.sub(added, "", reply["body"])
                assert reply == unfolded(exchange["reply"]), request
            assert is_hit(second) or not exchange["cached"], request
            misses += first.headers.get("Cache-Status") == "timemachine; fwd=miss"
    assert misses


def test_its_data_can_be_written_to(servers, database):
    [last_version] = database.run("SELECT last_value FROM versions")
    writes = [
        ("PATCH", "context", {"locale": "de-DE"}),
        ("POST", "offset/advance", {"timeline": "trial", "next": True}),
        ("POST", "timelines/series/entries/diary/shift", {"by": "PT1H"}),
        ("PUT", "timelines/not-in-the-dump", {}),
    ]
    with servers.serve(database) as client:
        for method, path, body in writes:
            response = client.request(method, f"{TRIAL}/{path}", json=body)
            assert response.status_code == 200, response.text
            assert int(response.headers["ETag"].strip('"')) > int(last_version)


def test_each_change_of_a_clock_is_in_the_one_history(servers, database):
    moves = [row.split("|") for row in database.run("SELECT user_id, version FROM offset_history")]
    assert moves
    with servers.serve(database) as client:
        for user, version in moves:
            history = client.get(f"/v1/users/{quote(user, safe='')}/history?limit=1000").json()
            assert int(version) in [item["version"] for item in history["items"]]


@pytest.mark.parametrize("number", ["2"])
def test_an_erase_finds_what_its_user_left_in_the_histories_of_others(servers, database):
    [members] = database.run("SELECT to_json(user_ids) FROM clocks WHERE user_ids[2] > '' LIMIT 1")
    user, other = json.loads(members)[:2]
    # The same write as the release would have recorded it, had her token made it.
    hers = f"""regexp_replace(document, '"caller":"\\w*"', '"caller":"jwt:{user}"')"""
    shared = f"version IN (SELECT version FROM history WHERE user_id = '{user}')"
    for table in "history", "offset_history":
        database.run(f"UPDATE {table} SET document = {hers} WHERE {shared}")
    database.run(f"UPDATE history SET document = {hers} WHERE user_id = '{other}'")
    with servers.serve(database) as client:
        history = f"/v1/users/{other}/history?limit=1000"
        before = client.get(history).json()["items"]
        assert before and all(item["caller"] == f"jwt:{user}" for item in before)
        client.delete(f"/v1/users/{user}").raise_for_status()
        after = client.get(history).json()["items"]
    assert after == [{**item, "caller": None, "reason": None} for item in before]
    assert f"jwt:{user}" not in database.dump()


@pytest.mark.parametrize("number", ["2"])
def test_its_deliveries_go_on_under_their_ids_and_follow_edits(servers, database, receiver):
    def edit_and_pass(user, time, until):
        schedule = [{"id": "diary", "time": time, "everyDays": 1}]
        requests = [
            ("PATCH", "timelines/daily", {"schedule": schedule}),
            ("POST", "offset/advance", {"to": until, "deliver": "step"}),
        ]
        for method, path, body in requests:
            client.request(method, f"/v1/users/{user}/{path}", json=body).raise_for_status()

    def arrivals(count):
        calls = [receiver.take() for _ in range(count)]
        return {headers["webhook-id"]: json.loads(body)["data"]["at"] for body, headers in calls}

    pending = "SELECT id FROM deliveries WHERE user_id = 'hook-waiting' AND webhook_id = 4"
    ids = database.run(f"{pending} ORDER BY seq")
    # So that they wait until they are asked for, and that the last day's are of the user's today.
    database.run(
        f"""DELETE FROM webhooks WHERE name = 'silent';
        UPDATE webhooks SET document = regexp_replace(document, '"url":"[^"]*"', '"url":"{receiver.url}"');
        UPDATE deliveries SET retry_ms = retry_ms + 3600000;
        UPDATE offsets SET document = regexp_replace(document, '"offsetMs":[-0-9]+', '"offsetMs":' ||
            ((document::json ->> 'offsetMs')::bigint - 20 * 3600000)) WHERE user_id IN ('hook-sent', 'hook-waiting')"""
    )
    with servers.serve(database, {"TIMEMACHINE_WEBHOOK_HOSTS": receiver.host}) as client:
        whole = client.get("/v1/users/hook-sent").json()
        whole["timelines"][0]["schedule"][0]["time"] = "11:00"
        client.put("/v1/users/hook-sent", json=whole).raise_for_status()
        edit_and_pass("hook-sent", "12:00", until="2025-03-30 23:00")
        edit_and_pass("hook-waiting", "12:00", until="2025-04-06 11:00")
        log = client.get("/v1/webhooks/failing/deliveries?status=skipped").json()["items"]
        assert [(row["id"], row["reason"]) for row in log] == [(ids[-1], "withdrawn")]
        edit_and_pass("hook-waiting", "13:00", until="2025-04-06 23:00")
        assert arrivals(1) == {ids[-1]: "2025-04-06T13:00:00.000Z"}
        client.post("/v1/webhooks/failing/retry").raise_for_status()
        assert set(arrivals(9)) == set(ids[:-1])
        assert len(client.get("/v1/users/hook-sent/deliveries").json()["items"]) == 3
    assert receiver.deliveries.empty()


@pytest.mark.parametrize("number", ["2"])
def test_an_item_that_waits_is_not_sent_once_its_open_days_are_over(servers, database):
    database.run(
        """UPDATE deliveries SET retry_ms = 0, body = replace(replace(body, ',"shifted":true', ''),
               '"until":null', '"until":"2025-03-29T00:00:00.000Z"') WHERE webhook_id = 4"""
    )
    with servers.serve(database) as client:
        failed = "/v1/webhooks/failing/deliveries?status=failed"
        wait_until("all have closed", lambda: len(client.get(failed).json()["items"]) == 10)
        assert {row["reason"] for row in client.get(failed).json()["items"]} == {"closed"}


def test_its_migrations_are_unchanged(database):
    def migrate():
        env = environment(DATABASE_URL=database.url)
        return subprocess.run([BINARY, "migrate"], env=env, capture_output=True, check=False)

    run = migrate()
    assert run.returncode == 0, run.stderr
    # That proves it only as long as the binary checks the checksums in the dump.
    database.run("UPDATE _sqlx_migrations SET checksum = 'edited' WHERE version = 1")
    assert migrate().returncode != 0


@pytest.fixture
def not_in_changelog(release):
    version = yaml.safe_load(release("openapi.yaml"))["info"]["version"]
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    return lambda breaks: unlisted(breaks, changelog, since=version)


def test_nothing_in_its_api_has_gone(release, not_in_changelog):
    today = yaml.safe_load(subprocess.check_output([BINARY, "openapi"]))
    assert not_in_changelog(breaks(yaml.safe_load(release("openapi.yaml")), today)) == []


def test_no_documented_setting_has_gone_or_changed_its_default(release, not_in_changelog):
    today = {fact.text for fact in settings(BINARY)}
    assert not_in_changelog(set(release("settings.txt").splitlines()) - today) == []


def test_no_documented_typescript_name_has_gone(release, not_in_changelog):
    today = {fact.text for fact in exported_names(ROOT)}
    assert not_in_changelog(set(release("typescript.txt").splitlines()) - today) == []


def test_only_what_the_user_docs_show_is_a_promise(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/settings.md").write_text("| `SIZE` | 16 |\n| `SPEED_LIMIT` | 160 |\n")
    (tmp_path / "docs/architecture.md").write_text("`SPEED` is 16.\n")
    shown_by = [["SIZE"], ["SIZE", "16"], ["SIZE", "160"], ["SPEED"], ["SPEED_LIMIT", "16"]]
    facts = [Fact(" ".join(words), words) for words in shown_by]
    assert documented(facts, tmp_path) == ["SIZE", "SIZE 16"]


def test_a_break_is_accepted_only_if_a_later_version_lists_it():
    changelog = """
## 0.10.0
- **`PUT /offset expiry` and `SIZE` are gone.** Use `rate`.
## 0.9.0
- **`SPEED` is gone.**
"""
    listed = ["gone: PUT /offset body .expiry .idleSeconds", "SIZE defaults to 16"]
    others = ["SPEED defaults to 1", "gone: GET /offset .expiry", "gone: PUT /offset body .rate"]
    assert unlisted(listed + others, changelog, since="0.9.0") == others


def test_the_seed_fills_every_table_for_the_next_release(servers):
    database = servers.new_database()
    database.load(make_dump(servers))
    assert database.empty_tables() == []
    statuses = database.run("SELECT DISTINCT status FROM deliveries")
    assert set(statuses) == set(schema(TODAYS_SPEC, "DeliveryStatus")["enum"])
    assert database.run("SELECT 1 FROM rollouts WHERE after_timeline >= 0 OR set_aside <> '{}'")


@pytest.fixture(scope="module")
def first_spec():
    return yaml.safe_load((RECORDS / "1/openapi.yaml").read_text(encoding="utf-8"))


def schema(spec, name):
    return spec["components"]["schemas"][name]


def read_context(spec):
    return spec["paths"][CONTEXT]["get"]


# What the comparison must say, and a change that breaks it.
BREAKING_CHANGES = {
    f"gone: GET {CONTEXT}": lambda it: it["paths"].pop(CONTEXT),
    f"gone: PATCH {CONTEXT}": lambda it: it["paths"][CONTEXT].pop("patch"),
    "operationId getContext": lambda it: read_context(it).update(operationId="other"),
    "header Cache-Control": lambda it: read_context(it).update(parameters=[]),
    "reply 404": lambda it: read_context(it)["responses"].pop("404"),
    "header ETag": lambda it: read_context(it)["responses"]["200"]["headers"].pop("ETag"),
    ".expiry .idleSeconds": lambda it: schema(it, "ExpiryInput")["properties"].pop("idleSeconds"),
    ".items [] .wallTime": lambda it: schema(it, "Entry")["properties"].pop("wallTime"),
    "TimelineEvent .version": lambda it: schema(it, "TimelineEvent")["properties"].pop("version"),
    ".code value overloaded": lambda it: schema(it, "ProblemCode")["enum"].remove("overloaded"),
    "query order value desc": lambda it: schema(it, "Order")["enum"].remove("desc"),
    "now required: title": lambda it: schema(it, "EntryInput")["required"].append("title"),
    "now required: header": lambda it: read_context(it)["parameters"][-1].update(required=True),
    "no longer always sent: rate": lambda it: schema(it, "Offset")["required"].remove("rate"),
}


@pytest.mark.parametrize("complaint", BREAKING_CHANGES)
def test_the_comparison_notices_a_breaking_change(first_spec, complaint):
    changed = copy.deepcopy(first_spec)
    BREAKING_CHANGES[complaint](changed)
    assert any(complaint in line for line in breaks(first_spec, changed))


def test_the_comparison_notices_a_code_that_left_todays_list(first_spec):
    today = copy.deepcopy(TODAYS_SPEC)
    schema(today, "ProblemCode")["enum"].remove("overloaded")
    assert any(".code value overloaded" in line for line in breaks(first_spec, today))


def test_the_comparison_allows_additions_and_renamed_schemas(first_spec):
    changed = json.loads(json.dumps(first_spec, default=str).replace('/Entry"', '/Item"'))
    changed["paths"]["/v1/new"] = changed["paths"][CONTEXT]
    schemas = changed["components"]["schemas"]
    schemas["Item"] = schemas.pop("Entry")
    schemas["ProblemCode"]["enum"].append("new")
    new_object = {"properties": {"new": {"type": "string"}}, "required": ["new"]}
    schemas["ContextInput"]["properties"]["optional"] = new_object
    schemas["ShiftInput"] = {"oneOf": [schemas["ShiftInput"], new_object]}
    schemas["Now"] = {"allOf": [schemas["Now"], new_object]}
    assert breaks(first_spec, changed) == []
