"""The recipes for backing up and restoring, run as docs/operations.md prints them."""

import os
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager

import httpx
import pytest

from conftest import BINARY, ROOT, local
from releases.servers import environment, wait_until

SECTION = (ROOT / "docs/operations.md").read_text().split("## Backup and restore")[1]
WHERE, BACK_UP, RESTORE, COPY_LOCAL, RESTORE_LOCAL, _ = re.findall(
    r"```sh\n(.*?)```", SECTION, re.DOTALL
)
RELATIONS = """SELECT relname FROM pg_class c WHERE relkind IN ('r', 'S') AND NOT EXISTS (
    SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'i')
    AND relnamespace = 'public'::regnamespace"""


def shell(script, folder, **settings):
    env = environment(PATH=f"{BINARY.parent}:{os.environ['PATH']}", **settings)
    command = ["bash", "-c", script]
    return subprocess.run(command, cwd=folder, env=env, check=False).returncode


def enrol(client, title):
    """Puts `title` in Redis, in the instance's memory and in Postgres. Gives the template's version."""
    template = client.put("/v1/templates/p", json={"schedule": [{"id": "a", "title": title}]})
    timeline = {"refType": "t", "template": "p", "startDate": "2027-03-01"}
    user = {"context": {"timeZone": "UTC", "metadata": {"title": title}}, "timelines": [timeline]}
    client.put("/v1/users/u", json=user).raise_for_status()
    await_hits(client, title)
    return template.json()["version"]


def await_hits(client, title):
    def shows(path):
        reply = client.get(f"/v1/users/u/{path}")
        return title in reply.text and reply.headers["Cache-Status"] == "timemachine; hit"

    wait_until(f"hits show {title}", lambda: shows("context") and shows("timelines/t/entries"))


@pytest.mark.parametrize("schema", ["", "Time Machine"])
def test_a_restore_shows_at_once_and_leaves_other_apps_alone(servers, tmp_path, schema):
    database, settings = servers.new_database(), {"TIMEMACHINE_DATABASE_SCHEMA": schema}
    with servers.serve(database, settings) as client:
        # One app has joined the service's schema, and another has a table of the same name as ours.
        theirs = [f'"{schema or "public"}".orders', "other.history"]
        database.run("CREATE SCHEMA other;" + "".join(f"CREATE TABLE {it} ();" for it in theirs))
        enrol(client, "Saved")
        assert shell(WHERE + BACK_UP, tmp_path, DATABASE_URL=database.url, **settings) == 0
        lost = enrol(client, "Lost")
        database.run("".join(f"INSERT INTO {it} DEFAULT VALUES;" for it in theirs))
        assert shell(WHERE + RESTORE, tmp_path, DATABASE_URL=database.url, **settings) == 0
        await_hits(client, "Saved")
        assert enrol(client, "Later") > lost
        assert database.run("".join(f"SELECT count(*) FROM {it};" for it in theirs)) == ["1", "1"]

    new = servers.new_database()
    assert shell(WHERE + RESTORE, tmp_path, DATABASE_URL=new.url, **settings) == 0
    with servers.serve(new, settings) as client:
        await_hits(client, "Saved")
        enrol(client, "Later")


def test_a_restore_under_another_schemas_name_changes_nothing(servers, tmp_path):
    database = servers.new_database()
    with servers.serve(database) as client:
        assert shell(WHERE + BACK_UP, tmp_path, DATABASE_URL=database.url) == 0
        enrol(client, "Kept")
    staging = {"DATABASE_URL": database.url, "TIMEMACHINE_DATABASE_SCHEMA": "staging"}
    assert shell(WHERE + RESTORE, tmp_path, **staging) != 0
    assert database.run("SELECT user_id FROM contexts") == ["u"]


def test_any_other_restore_needs_no_flush_or_restart_either(servers, tmp_path):
    database, settings = servers.new_database(), {"TIMEMACHINE_KEY_PREFIX": f"{tmp_path}:"}
    restore = f"pg_restore --clean --single-transaction --dbname={database.url} all.dump"
    with servers.serve(database, settings) as client:
        enrol(client, "Saved")
        assert shell(f"pg_dump --format=custom --file=all.dump {database.url}", tmp_path) == 0
        lost = enrol(client, "Lost")
        assert shell(restore, tmp_path) == 0
        await_hits(client, "Saved")
        assert enrol(client, "Later") == lost, "the number is given out again"
    assert shell(restore, tmp_path) == 0
    with servers.serve(database, settings) as client:
        assert "Saved" in client.get("/v1/users/u/context").text


def test_what_is_cached_half_way_through_a_restore_does_not_last(servers):
    database = servers.new_database()
    with servers.serve(database, {"TIMEMACHINE_EMPTY_TTL_SECONDS": "3600"}) as client:
        enrol(client, "Saved")
        dump = subprocess.check_output(["pg_dump", "--clean", database.url], text=True)
        first, start, rest = dump.partition("COPY public.contexts ")
        database.run(first)

        def nothing_is_a_hit():
            reply = client.get("/v1/users/u/context")
            return reply.status_code == 404 and reply.headers["Cache-Status"] == "timemachine; hit"

        wait_until("it has cached that nothing is stored", nothing_is_a_hit)
        database.run(re.sub(r"(?m)^\\unrestrict.*", "", start + rest))
        await_hits(client, "Saved")


def test_a_backup_has_every_table_and_fails_in_the_wrong_schema(servers, tmp_path):
    database = servers.new_database()
    database.run("CREATE TABLE history ()")
    assert shell(WHERE + BACK_UP, tmp_path, DATABASE_URL=database.url) != 0
    database.run("DROP TABLE history")
    assert shell("timemachine migrate", tmp_path, DATABASE_URL=database.url) == 0
    listed = re.findall(r"\w+", ",".join(re.findall(r"\{(\w+,.*?)\}", BACK_UP)))
    assert sorted(listed) == sorted(database.run(RELATIONS))


@contextmanager
def local_client(folder):
    with local(folder) as url, httpx.Client(base_url=url) as client:
        yield client


def test_the_data_of_local_comes_back_from_the_latest_copy_and_stays_if_there_is_none(tmp_path):
    with tempfile.TemporaryDirectory() as folder:
        for title, script, succeeds in [
            ("First", RESTORE_LOCAL, False),
            ("Second", COPY_LOCAL, True),
            ("Saved", COPY_LOCAL, True),
            ("Lost", RESTORE_LOCAL, True),
        ]:
            with local_client(folder) as client:
                assert title == "First" or client.get("/v1/users/u").is_success
                enrol(client, title)
            assert (shell(script, tmp_path, TIMEMACHINE_DATA_DIR=f"{folder}/") == 0) == succeeds
        with local_client(folder) as client:
            await_hits(client, "Saved")
        shutil.rmtree(folder)
        assert shell(RESTORE_LOCAL, tmp_path, TIMEMACHINE_DATA_DIR=folder) == 0
        with local_client(folder) as client:
            await_hits(client, "Saved")
