"""The docs' commands give the output that the docs show, and no setting goes undocumented."""

import os
import re
import subprocess
import tempfile
from uuid import uuid4

import httpx
import pytest

from conftest import BINARY, ROOT, local

PAGES = ["testing-a-trial", "programmes", "subscriptions", "webhooks"]


def blocks_of(page):
    return re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def expect_shown_output(script, folder, **variables):
    expected = re.findall(r"^#> (.*)$", script, re.MULTILINE)
    assert expected
    env = {**os.environ, "PATH": f"{BINARY.absolute().parent}:{os.environ['PATH']}", **variables}
    printed = subprocess.check_output(["bash", "-eu", "-c", script], text=True, cwd=folder, env=env)
    assert printed.splitlines() == expected


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{name}.md" for name in PAGES)])
def test_commands_print_what_the_page_shows(page, start, tmp_path):
    url = start(TIMEMACHINE_DEMO="true")
    script = "".join(block for block in blocks_of(page) if "#>" in block)
    expect_shown_output(script.replace("http://localhost:8080", url), tmp_path)


def test_the_commands_for_ci_and_staging(tmp_path):
    *_, throwaway, settings, except_users, tidy_up = blocks_of("docs/ci-and-staging.md")
    expect_shown_output(throwaway, tmp_path)
    # The users have no timelines, so neither webhook is called.
    left_behind = f"""
        put() {{ curl -sf -X PUT -H "Authorization: Bearer $DEPLOY_KEY" $TIMEMACHINE_URL/v1/$1 -d "$2" -o /dev/null; }}
        put webhooks/test-{uuid4()} '{{"url": "https://1.ci.example.com"}}'
        put clocks/test-{uuid4()} '{{"userIds": ["qa-ci-1", "qa-ci-2"]}}'
        put users/qa-ci-1/offset '{{"offsetMs": 1}}'\n"""
    rest = "{ api users; api clocks; } | jq -c .items\n#> []\n#> []\n"
    staging = f"set -a\n{settings}TIMEMACHINE_URL=$(timemachine throwaway $$)\n"
    keys = {name: f"the-secret-of-{name}" for name in ("APP_KEY", "TESTS_KEY", "DEPLOY_KEY")}
    expect_shown_output(staging + except_users + left_behind + tidy_up + rest, tmp_path, **keys)


def test_the_command_that_copies_a_user(start, tmp_path):
    [command] = [block for block in blocks_of("docs/programmes.md") if "copy-user" in block]
    with tempfile.TemporaryDirectory() as folder, local(folder) as staging:
        production = start()
        httpx.put(f"{production}/v1/templates/sleep", json={"days": 42}).raise_for_status()
        enrolled = {"template": "sleep", "startDate": "today"}
        httpx.put(f"{production}/v1/users/patient-7/timelines/t", json=enrolled).raise_for_status()
        command = command.replace("https://time.example.com", production)
        command = command.replace("https://time.staging.example.com", staging)
        check = f"curl -s {staging}/v1/users/qa-7/timelines/t | jq .days\n#> 42\n"
        expect_shown_output(command + check, tmp_path, PRODUCTION_READ_KEY="", STAGING_KEY="")


def test_the_import_takes_a_file_as_spreadsheets_save_it_and_undoes_nothing(start, tmp_path):
    page, url = (ROOT / "docs/subscriptions.md").read_text(), start()
    [script] = re.findall(r"python3 - .*?\n(.*?)\nEND\n", page, re.DOTALL)
    plan = f"{url}/v1/users/a%2Fb%2C%C3%A9/timelines/plan"

    def run(text):
        (tmp_path / "users.csv").write_bytes(text.encode())
        command = ["python3", "-c", script, f"{url}/v1", tmp_path / "users.csv"]
        return subprocess.run(command, capture_output=True, text=True, check=False).stderr

    httpx.put(f"{url}/v1/templates/monthly", json={}).raise_for_status()
    saved = '\ufeffID, Zone,First_Bill\r\n,,\r\n"a/b,é ", asia/seoul ,2026/1/31\r\n'
    assert run(saved) == ""
    paused = httpx.post(f"{plan}/pause").json()
    assert paused["startDate"] == "2026-01-31"
    assert run(f"{saved}kim,UTC,1/2/2026").startswith("line 4: startDate")
    assert httpx.get(plan).json() == paused
    assert "with commas" in run(saved.replace(",", ";"))


def test_the_configuration_page_lists_exactly_the_settings():
    helps = [subprocess.check_output([BINARY, name, "--help"]) for name in ("serve", "local")]
    settings = set(re.findall(r"\[env:\s+(\w+)", b"".join(helps).decode()))
    rows = re.findall(r"^\| (.*?) \|", (ROOT / "docs/configuration.md").read_text(), re.MULTILINE)
    assert set(re.findall(r"`([A-Z_]+)`", " ".join(rows))) == settings
