//! `timemachine throwaway`

use std::{
    net::TcpStream,
    path::PathBuf,
    process::{Child, Command, Stdio},
};

use nix::unistd::Uid;
use tempfile::TempDir;

use crate::harness::{Client, Settings, command, concurrently, eventually};

/// Stands for a test runner. It also ends if the test does.
fn owner() -> Child {
    Command::new("cat").stdin(Stdio::piped()).spawn().unwrap()
}

fn folder(owner: &Child) -> PathBuf {
    format!("/tmp/timemachine-{}-{}", Uid::effective(), owner.id()).into()
}

/// Gives the service's address, or the log of a failure.
fn throwaway(pid: u32, settings: Settings) -> Result<String, String> {
    let settings = [&[("TMPDIR", "/tmp")], settings].concat();
    let output = command(&["throwaway", &pid.to_string()], &settings).output().unwrap();
    let url = String::from_utf8(output.stdout).unwrap();
    let address = url.strip_prefix("http://").map(|it| it.trim_end().to_owned());
    assert_eq!(address.is_some(), output.status.success());
    address.ok_or(String::from_utf8(output.stderr).unwrap())
}

#[test]
fn all_who_name_one_process_get_one_service_which_goes_with_it() {
    let (mut owner, kept) = (owner(), TempDir::new().unwrap());
    let settings = [
        ("TIMEMACHINE_DATA_DIR", kept.path().to_str().unwrap()),
        ("TIMEMACHINE_TRAVEL_USERS", "qa-*"),
    ];
    let addresses = concurrently(4, |_| throwaway(owner.id(), &settings).unwrap());
    assert_eq!(addresses, [&addresses[0]; 4].map(String::clone));
    let client = Client::new(&addresses[0]);
    client.put("qa-1/offset", r#"{"offsetMs": 1}"#).ok();
    client.put("real/offset", r#"{"offsetMs": 1}"#).problem(403, "travel_not_allowed", "");
    assert_eq!(throwaway(owner.id(), &[]).unwrap(), addresses[0]);
    assert_eq!(kept.path().read_dir().unwrap().count(), 0);

    let pid_file = std::fs::read_to_string(folder(&owner).join("postgres/data/postmaster.pid"));
    let postgres = format!("127.0.0.1:{}", pid_file.unwrap().lines().nth(3).unwrap());
    owner.kill().unwrap();
    eventually("the folder is gone", || !folder(&owner).exists());
    owner.wait().unwrap();
    assert!(TcpStream::connect(&addresses[0]).is_err() && TcpStream::connect(postgres).is_err());
    assert!(throwaway(owner.id(), &[]).unwrap_err().contains("you have no process"));
}

#[test]
fn a_start_that_fails_tells_everyone_the_one_command_to_run_and_can_be_tried_again() {
    let mut owner = owner();
    let bare = [("TIMEMACHINE_POSTGRES_BIN", "/nonexistent"), ("PATH", "/usr/bin:/bin")];
    for log in concurrently(3, |_| throwaway(owner.id(), &bare).unwrap_err()) {
        assert!(
            log.contains("Postgres was not found: run `") && log.contains(" postgresql"),
            "{log}"
        );
    }
    Client::new(&throwaway(owner.id(), &[]).unwrap()).get("u/now").ok();
    owner.wait().unwrap();
    eventually("the folder is gone", || !folder(&owner).exists());
}

#[test]
fn a_folder_that_was_left_behind_goes_at_the_next_start() {
    let (mut gone, mut owner) = (owner(), owner());
    std::fs::create_dir(folder(&gone)).unwrap();
    std::fs::write(folder(&gone).join("service.log"), "").unwrap();
    gone.wait().unwrap();
    throwaway(owner.id(), &[]).unwrap();
    assert!(!folder(&gone).exists());
    owner.wait().unwrap();
}
