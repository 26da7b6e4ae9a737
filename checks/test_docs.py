"""The docs' commands give the output that the docs show, and no setting goes undocumented."""

import re
import subprocess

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


def test_the_configuration_page_lists_exactly_the_settings():
    helps = [subprocess.check_output([BINARY, name, "--help"]) for name in ("serve", "local")]
    settings = set(re.findall(r"\[env:\s+(\w+)", b"".join(helps).decode()))
    rows = re.findall(r"^\| (.*?) \|", (ROOT / "docs/configuration.md").read_text(), re.MULTILINE)
    assert set(re.findall(r"`([A-Z_]+)`", " ".join(rows))) == settings
