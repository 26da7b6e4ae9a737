"""The docs' commands give the output that the docs show, and no setting goes undocumented."""

import re
import subprocess

import httpx
import pytest

from conftest import BINARY, ROOT

PAGES = ["testing-a-trial", "programmes", "subscriptions", "webhooks"]


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{name}.md" for name in PAGES)])
def test_commands_print_what_the_page_shows(page, start, tmp_path):
    url = start(TIMEMACHINE_DEMO="true")
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    script = "".join(block for block in blocks if "#>" in block)
    expected = re.findall(r"^#> (.*)$", script, re.MULTILINE)
    assert expected
    script = script.replace("http://localhost:8080", url)
    run = subprocess.run(
        ["bash", "-eu", "-c", script], capture_output=True, text=True, check=True, cwd=tmp_path
    )
    assert run.stdout.splitlines() == expected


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
