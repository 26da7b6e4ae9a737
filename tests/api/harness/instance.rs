//! One running `timemachine` process.

use std::{
    fs,
    ops::Deref,
    process::{Child, Command, ExitStatus},
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use tempfile::NamedTempFile;

use super::{Client, HIT, Reply, eventually};

pub type Settings<'a> = &'a [(&'a str, &'a str)];

pub struct Instance {
    process: Child,
    log: NamedTempFile,
    client: Client,
}

/// The binary, on a port of the system's choosing, with none of this machine's settings.
pub fn command(arguments: &[&str], settings: Settings) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_timemachine"));
    let finds_programs = |name: &std::ffi::OsStr| name == "PATH" || name == "LD_LIBRARY_PATH";
    command
        .args(arguments)
        .env_clear()
        .envs(std::env::vars_os().filter(|it| finds_programs(&it.0)));
    command
        .env("TIMEMACHINE_LISTEN", "127.0.0.1:0")
        .env("TIMEMACHINE_WEBHOOK_HOSTS", "127.0.0.1")
        .envs(settings.iter().copied());
    command
}

impl Instance {
    pub fn start(arguments: &[&str], settings: Settings) -> Self {
        Self::run(command(arguments, settings))
    }

    /// With a hard limit of `files` open files.
    pub fn start_with_files(files: usize, settings: Settings) -> Self {
        let (serve, mut shell) = (command(&[], settings), Command::new("/bin/sh"));
        shell
            .args(["-c", &format!("ulimit -n {files} && exec \"$0\" serve")])
            .arg(serve.get_program());
        shell.env_clear().envs(serve.get_envs().filter_map(|(name, value)| Some((name, value?))));
        Self::run(shell)
    }

    fn run(mut command: Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let output = log.as_file().try_clone().unwrap();
        let process = command.stdout(output.try_clone().unwrap()).stderr(output).spawn();
        let mut instance = Self { process: process.unwrap(), log, client: Client::new("") };
        eventually("the instance listens", || {
            assert!(
                instance.process.try_wait().unwrap().is_none(),
                "it exited: {}",
                instance.log()
            );
            let log = instance.log();
            let address = log
                .split_once("listening on http://")
                .and_then(|(_, rest)| rest.split_once(['\n', '"']));
            address.map(|(address, _)| instance.client = Client::new(address)).is_some()
        });
        instance
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.log.path()).unwrap()
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.process.id().try_into().unwrap()), signal).unwrap();
    }

    pub fn stop(&mut self, signal: Signal) -> ExitStatus {
        self.signal(signal);
        self.process.wait().unwrap()
    }

    pub fn await_trust(&self) {
        eventually("the instance trusts the cache", || {
            self.get("/readyz").json()["cacheTrusted"] == true
        });
    }

    /// Reads until the reply is a hit.
    #[track_caller]
    pub fn hit(&self, path: &str) -> Reply {
        let mut reply = None;
        eventually("a hit", || reply.insert(self.get(path)).source() == HIT);
        reply.unwrap()
    }

    /// The sum of the samples whose line starts with `timemachine_{series}`.
    pub fn metric(&self, series: &str) -> u64 {
        let (metrics, prefix) = (self.get("/metrics").text, format!("timemachine_{series}"));
        let samples = metrics.lines().filter(|line| line.starts_with(&prefix));
        samples
            .map(|line| {
                line.rsplit(' ').next().unwrap().split('.').next().unwrap().parse::<u64>().unwrap()
            })
            .sum()
    }
}

impl Deref for Instance {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
        if std::thread::panicking() {
            let log = self.log();
            let mut tail: Vec<_> = log.lines().rev().take(15).collect();
            tail.reverse();
            eprintln!("--- the log of {} ends:\n{}", self.client.address, tail.join("\n"));
        }
    }
}
