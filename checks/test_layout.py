"""The source has the layout that docs/architecture.md describes."""

import re

import pytest

from conftest import ROOT
from layout import Crate

CRATE = Crate(ROOT / "src")

# From the top down. Nothing uses a floor above its own.
FLOORS = [
    ["main", "commands"],
    ["serve", "demo", "local", "copy_user"],
    ["api"],
    ["delivery"],
    ["write"],
    ["store"],
    # These know no subject.
    ["store/cache", "store/document"],
    ["store/postgres", "store/redis"],
    ["coalesce"],
    ["shares"],
    ["error", "logging", "metrics", "config", "supervisor", "trust"],
    ["domain"],
]


def used_outside(*folder):
    inside = [module for module in CRATE.uses if module[: len(folder)] == folder]
    assert inside
    return {"/".join(other) for it in inside for other in CRATE.uses[it] if other not in inside}


def folders_with(pattern):
    return {module[0] for module, code in CRATE.code.items() if re.search(pattern, code)}


def test_no_files_or_folders_use_each_other_in_a_circle():
    assert CRATE.circles() == []


def test_no_import_hides_behind_a_glob(crate):
    assert CRATE.globs() == []
    assert crate({"a": "use super::*;", "b": "use std::io::*;"}).globs() == ["a"]


def test_no_import_points_up():
    assert CRATE.upward_uses(FLOORS) == []


def test_no_file_gives_methods_to_a_type_from_elsewhere():
    assert CRATE.foreign_methods() == []


def test_the_rules_and_the_supervisor_use_nothing_else_of_ours():
    assert used_outside("domain") == used_outside("supervisor") == set()
    assert "domain" not in folders_with(r"\b(async|tokio)\b")


@pytest.mark.parametrize("folder", ["cache", "postgres", "redis"])
def test_the_servers_and_the_cache_know_no_subject(folder):
    rules = {it for it in used_outside("store", folder) if it.startswith("domain")}
    time = {"domain/time/instant", "domain/time/real"}
    assert rules <= {"domain", "domain/id", "domain/wire/page", *time}


def test_only_the_store_reaches_postgres_and_redis_and_it_reaches_nothing_else():
    # `domain` only says how its types are read from a row.
    assert folders_with(r"\bsqlx::") == {"store", "domain"}
    assert folders_with(r"\bsqlx::(query|Executor)|\buse (deadpool_)?redis\b") == {"store"}
    assert "store" not in folders_with(r"\b(reqwest|hyper|axum)\b")


@pytest.fixture
def crate(tmp_path):
    """Makes a crate from the text of each file, with an empty `mod.rs` wherever none is given."""

    def crate(files):
        for name, text in {"lib": "", **files}.items():
            file = tmp_path / f"{name}.rs"
            file.parent.mkdir(parents=True, exist_ok=True)
            if file.parent != tmp_path:
                (file.parent / "mod.rs").touch()
            file.write_text(text)
        return Crate(tmp_path)

    return crate


CIRCLES = {
    "four siblings": {
        "x/a": "use super::b::B;",
        "x/b": "use crate::x::{c::{self, C}};",
        "x/c": "fn f() { super::d::g() }",
        "x/d": "use super::a as first;",
    },
    "three folders, by different files": {
        "x/a": "use crate::y::a::A;",
        "y/a": "",
        "y/b": "use crate::z::a::A;",
        "z/a": "",
        "z/b": "use crate::x::b::B;",
        "x/b": "",
    },
    "through a re-export": {
        "x/mod": "pub use self::a::A;",
        "x/a": "use super::b::B;",
        "x/b": "use crate::x::A;",
    },
    "a file and its folder's mod.rs": {"x/mod": "fn f() { a::g() }", "x/a": "use super::f;"},
    "a public use": {"a": "pub(crate) use crate::b::f;\nfn g() { f() }", "b": "use crate::a::g;"},
    "an attribute": {"a": '#[serde(with = "crate::b")]', "b": "use crate::a::A;"},
    "a use inside a function": {"a": "fn f() { use crate::b::B; }", "b": "use crate::a::*;"},
}


@pytest.mark.parametrize("case", CIRCLES)
def test_a_circle_is_noticed(crate, case):
    assert len(crate(CIRCLES[case]).circles()) == 1


def test_comments_text_and_unit_tests_make_no_circle(crate):
    quiet = '// crate::a\nconst A: &str = "crate::a";\n#[cfg(test)]\nmod tests { use crate::a::A; }'
    assert crate({"a": "use crate::b::B;", "b": quiet}).circles() == []


def test_an_upward_import_and_a_file_on_no_floor_are_noticed(crate):
    found = crate({"x/a": "", "x/b": "use super::a::A;", "y": "use crate::x::b::B;"})
    assert found.upward_uses([["y"], ["x"], ["x/b"]]) == ["x/b uses x/a"]
    assert found.upward_uses([["x"], ["y"]]) == ["y uses x/b"]
    with pytest.raises(LookupError, match="y is on no floor"):
        found.upward_uses([["x"]])


@pytest.mark.parametrize(
    ("code", "is_foreign"),
    [
        ("impl Store {}", True),
        ("impl<'a, T: Into<Own>> crate::Store<'a, T> {}", True),
        ("impl Store<Own> {}", True),
        ("type Alias = Store;\nimpl Alias {}", True),
        ("#[allow(unused)] impl Store {}", True),
        ("macro_rules! give {\n    ($t:ty) => { impl $t {} };\n}\ngive!(Store);", True),
        ("macro_rules! give {\n    ($t:ty) => { impl $t {} };\n}\ngive!(Own);", False),
        ("impl Default for Store {}", True),
        ("impl<T> Own<T> where T: Clone {}", False),
        ("impl From<Own> for Store {}", False),
        ("trait Extra {}\nimpl Extra for Store {}", False),
    ],
)
def test_methods_on_a_type_from_elsewhere_are_noticed(crate, code, is_foreign):
    assert bool(crate({"a": f"struct Own;\n{code}"}).foreign_methods()) == is_foreign
