//! A server process that is tied to ours.

use std::{
    ffi::OsStr,
    fs::{self, File, OpenOptions},
    io::{self, Write},
    net::{Ipv4Addr, TcpListener, TcpStream},
    os::unix::{fs::OpenOptionsExt, process::CommandExt},
    path::Path,
    process::{Child, Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Context, bail};

/// Leaves a watcher beside the server that interrupts it when standard input closes, which
/// happens even if we are killed.
const STOP_WITH_PARENT: &str =
    r#"exec 3<&0; (read -r _ <&3; kill -INT 0) & exec "$@" </dev/null 3<&-"#;

/// Dropping this stops the server and waits for it.
pub struct Process(Child);

impl Process {
    pub fn command(program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new("/bin/sh");
        // In a group of its own, Ctrl-C does not reach the server before we have drained.
        command
            .args(["-c", STOP_WITH_PARENT, "sh"])
            .arg(program)
            .stdin(Stdio::piped())
            .process_group(0);
        command
    }

    /// Starts a [`Self::command`] and waits until it writes `ready` to its log.
    pub fn start(command: &mut Command, log_path: &Path, ready: &str) -> anyhow::Result<Self> {
        let log = File::create(log_path)?;
        let mut process = Self(command.stdout(log.try_clone()?).stderr(log).spawn()?);
        let read_log = || fs::read(log_path).map(|log| String::from_utf8_lossy(&log).into_owned());
        let started = Instant::now();
        while !read_log()?.contains(ready) {
            if process.0.try_wait()?.is_some() || started.elapsed() > Duration::from_mins(2) {
                bail!("{} says:\n{}", log_path.display(), read_log()?.trim());
            }
            sleep(Duration::from_millis(10));
        }
        Ok(process)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // `wait` closes standard input first.
        let _ = self.0.wait();
    }
}

/// Below the range that the system gives to outgoing connections, so that it stays free.
pub fn free_port() -> anyhow::Result<u16> {
    let mut ports = std::iter::repeat_with(|| fastrand::u16(12_000..32_000)).take(100);
    ports
        .find(|port| TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).is_ok())
        .context("no port is free")
}

pub fn is_listening(port: u16) -> bool {
    TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok()
}

pub fn new_password() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

pub fn write_private(path: &Path, text: &str) -> io::Result<()> {
    let mut options = OpenOptions::new();
    options.write(true).create(true).truncate(true).mode(0o600);
    options.open(path)?.write_all(text.as_bytes())
}
