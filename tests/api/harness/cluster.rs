//! `initdb` takes half the time of a small test, so it runs once and each test gets a copy.

use std::{
    io::Write,
    path::Path,
    process::{Command, Stdio},
    sync::LazyLock,
};

use tempfile::TempDir;
use timemachine::local::Postgres;

/// A tar archive of a cluster with no tables. It is held in memory, so that no folder outlives the tests.
static EMPTY: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let dir = TempDir::new().unwrap();
    Postgres::start(dir.path(), None).unwrap().stop();
    let packed = Command::new("tar").args(["-cf", "-", "postgres"]).current_dir(&dir).output();
    packed.ok().filter(|it| it.status.success()).expect("tar packs the cluster").stdout
});

pub fn start_empty(dir: &Path) -> Postgres {
    let mut unpack = Command::new("tar");
    let mut tar = unpack.args(["-xf", "-"]).current_dir(dir).stdin(Stdio::piped()).spawn().unwrap();
    tar.stdin.take().unwrap().write_all(&EMPTY).unwrap();
    assert!(tar.wait().unwrap().success());
    Postgres::start(dir, None).unwrap()
}
