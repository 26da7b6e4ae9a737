"""Cargo.toml names the crates of the design, and the version of everything that is released."""

import json
import re
import tomllib

import pytest
import yaml

from conftest import ROOT
from layout import Crate

MANIFEST = tomllib.loads((ROOT / "Cargo.toml").read_text())
SOURCE = "".join(Crate(ROOT / "src").code.values())
DESIGN = ["axum", "tokio", "deadpool-redis", "sqlx", "serde", "tower-http", "tracing", "utoipa"]


@pytest.mark.parametrize("crate", DESIGN)
def test_each_crate_of_the_design_is_a_direct_dependency_that_the_source_uses(crate):
    assert crate in MANIFEST["dependencies"]
    assert re.search(rf"(?<![\w:]){crate.replace('-', '_')}::", SOURCE)


def test_the_crate_the_clients_and_the_changelog_have_one_version():
    def read(path):
        return (ROOT / path).read_text(encoding="utf-8")

    versions = {
        "TypeScript": json.loads(read("clients/typescript/package.json"))["version"],
        "Python": tomllib.loads(read("clients/python/pyproject.toml"))["project"]["version"],
        "openapi.yaml": yaml.safe_load(read("openapi.yaml"))["info"]["version"],
        "CHANGELOG.md": re.search(r"^## (\S+)", read("CHANGELOG.md"), re.MULTILINE)[1],
        "tarball": re.search(r"client-(\S+)\.tgz", read("clients/typescript/README.md"))[1],
    }
    assert versions == dict.fromkeys(versions, MANIFEST["package"]["version"])
