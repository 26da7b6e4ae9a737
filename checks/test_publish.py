"""scripts/publish gives `docker` and `gh` the right commands. Stand-ins for them only record those."""

import os
import subprocess
import tomllib

import pytest

from conftest import ROOT

VERSION = tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]["version"]
IMAGE = f"ghcr.io/team/timemachine:{VERSION}"


@pytest.fixture
def publish(tmp_path):
    """Gives the script's exit status and the commands that it ran."""
    for name in "docker", "gh":
        (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@"\n')
        (tmp_path / name).chmod(0o755)

    def run(*arguments, tag=f"v{VERSION}"):
        env = {"PATH": f"{tmp_path}:/usr/bin:/bin", "HOME": tmp_path, "GH_TOKEN": "secret"}
        env |= {"GITHUB_REPOSITORY": "Team/TimeMachine", "GITHUB_ACTOR": "bot"}
        command, env["GITHUB_REF_NAME"] = [ROOT / "scripts/publish", *arguments], tag
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
        assert "secret" not in done.stdout
        return done.returncode, done.stdout.splitlines()

    return run


def test_a_tag_that_is_not_the_version_publishes_nothing(publish):
    assert publish("check-tag") == (0, [])
    assert publish("check-tag", tag="v9.9.9") == publish("image", tag="v9.9.9") == (1, [])


def test_each_machine_pushes_its_image_and_the_release_has_each_file_once(publish, tmp_path):
    status, commands = publish("image")
    assert (status, commands[-1]) == (0, f"docker push {IMAGE}-{os.uname().machine}")

    for machine in "arm", "intel":
        (tmp_path / "dist" / machine).mkdir(parents=True)
        for name in f"server-{machine}.whl", "client.whl":
            (tmp_path / "dist" / machine / name).touch()
    status, [_, joined, released] = publish("release", tmp_path / "dist")
    assert status == 0 and joined.endswith(f"--tag {IMAGE} {IMAGE}-x86_64 {IMAGE}-aarch64")
    files = [os.path.basename(word) for word in released.split() if word.endswith(".whl")]
    assert files == ["client.whl", "server-arm.whl", "server-intel.whl"]
