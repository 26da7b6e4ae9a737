//! The private Postgres.

use std::{
    fs::{self, Permissions},
    os::unix::{
        fs::{PermissionsExt, chown},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, bail, ensure};
use nix::unistd::{Uid, User};

use super::{
    install::{self, POSTGRES, REDIS},
    process::{Process, free_port, is_listening, new_password, write_private},
    redis::Redis,
};

pub struct Postgres {
    process: Option<Process>,
    bin: PathBuf,
    /// Holds the cluster in `data`, and its password.
    home: PathBuf,
    /// Postgres refuses to run as root, so root runs it as this user.
    owner: Option<User>,
    password: String,
    pub port: u16,
}

impl Postgres {
    /// Creates the cluster in `dir` if there is none.
    pub fn start(dir: &Path, bin: Option<&Path>) -> anyhow::Result<Self> {
        let home = dir.join("postgres");
        let major = fs::read_to_string(home.join("data/PG_VERSION")).ok();
        let bin = find_binaries(bin, major.as_deref().map(str::trim))?;
        let owner = Uid::effective().is_root().then(unprivileged_user).transpose()?;
        let mut postgres =
            Self { process: None, bin, home, owner, password: String::new(), port: free_port()? };
        postgres.make_home(dir)?;
        if major.is_none() {
            postgres.create_cluster()?;
        }
        postgres.password = fs::read_to_string(postgres.home.join("password"))?;
        postgres.stop_earlier_server();
        postgres.resume()?;
        Ok(postgres)
    }

    pub fn url(&self) -> String {
        format!(
            "postgres://timemachine:{}@127.0.0.1:{}/postgres?sslmode=disable",
            self.password, self.port
        )
    }

    pub fn stop(&mut self) {
        self.process = None;
    }

    pub fn resume(&mut self) -> anyhow::Result<()> {
        let mut command = self.as_owner(Process::command(self.bin.join("postgres")));
        command.args(["-D", "data", "-h", "127.0.0.1", "-k", "", "-p", &self.port.to_string()]);
        let log = self.home.with_extension("log");
        let process = Process::start(&mut command, &log, "ready to accept");
        self.process = Some(process.context("Postgres did not start")?);
        Ok(())
    }

    fn make_home(&self, dir: &Path) -> anyhow::Result<()> {
        fs::create_dir_all(&self.home)?;
        fs::set_permissions(&self.home, Permissions::from_mode(0o700))?;
        let Some(owner) = &self.owner else { return Ok(()) };
        self.give_to_owner(&self.home)?;
        fs::set_permissions(
            dir,
            Permissions::from_mode(dir.metadata()?.permissions().mode() | 0o011),
        )?;
        let can_enter = self.as_owner(Command::new("/bin/sh")).args(["-c", ":"]).status().is_ok();
        ensure!(
            can_enter,
            "Postgres cannot run as root, and the user `{}` cannot reach {}; set TIMEMACHINE_DATA_DIR \
             to a folder whose parents are open to others, such as /var/lib/timemachine",
            owner.name,
            dir.display()
        );
        Ok(())
    }

    /// Built under another name, so that an interrupted first run leaves no half-made cluster.
    fn create_cluster(&self) -> anyhow::Result<()> {
        let (draft, password) = (self.home.join("draft"), self.home.join("password"));
        if draft.exists() {
            fs::remove_dir_all(&draft)?;
        }
        write_private(&password, &new_password())?;
        self.give_to_owner(&password)?;
        let options =
            ["--auth=password", "--pwfile=password", "--encoding=UTF8", "--locale=C", "--no-sync"];
        self.run("initdb", &[&["-D", "draft", "-U", "timemachine"], &options[..]].concat())?;
        Ok(fs::rename(draft, self.home.join("data"))?)
    }

    /// After a kill -9, the last run's server may still be stopping, or may be gone without having
    /// removed its pid file. The caller holds the folder's lock, so it is nobody else's.
    fn stop_earlier_server(&self) {
        let pid_path = self.home.join("data/postmaster.pid");
        let Ok(pid_file) = fs::read_to_string(&pid_path) else { return };
        let port = pid_file.lines().nth(3).and_then(|port| port.trim().parse().ok());
        if port.is_some_and(is_listening) {
            // This fails if the server finishes stopping first; if it does not stop, starting fails.
            let _ = self.run("pg_ctl", &["stop", "-D", "data", "--mode=fast", "--wait"]);
        } else {
            let _ = fs::remove_file(pid_path);
        }
    }

    fn run(&self, program: &str, arguments: &[&str]) -> anyhow::Result<()> {
        let output = self.as_owner(Command::new(self.bin.join(program))).args(arguments).output();
        let output =
            output.with_context(|| format!("cannot run {program} from {}", self.bin.display()))?;
        ensure!(
            output.status.success(),
            "{program} failed: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(())
    }

    fn as_owner(&self, mut command: Command) -> Command {
        if let Some(owner) = &self.owner {
            command.uid(owner.uid.as_raw()).gid(owner.gid.as_raw());
        }
        command.current_dir(&self.home).env("LC_ALL", "C");
        command
    }

    fn give_to_owner(&self, path: &Path) -> std::io::Result<()> {
        self.owner
            .as_ref()
            .map_or(Ok(()), |owner| chown(path, Some(owner.uid.as_raw()), Some(owner.gid.as_raw())))
    }
}

fn unprivileged_user() -> anyhow::Result<User> {
    let user = ["postgres", "nobody"].into_iter().find_map(|name| User::from_name(name).ok()?);
    user.context("Postgres cannot run as root, and there is no user `postgres` or `nobody`")
}

/// The folder of `initdb`. A cluster opens only with the major version that made it.
fn find_binaries(setting: Option<&Path>, major: Option<&str>) -> anyhow::Result<PathBuf> {
    let on_path = which::which_all("initdb").into_iter().flatten();
    let on_path =
        on_path.filter_map(|initdb| Some(initdb.canonicalize().ok()?.parent()?.to_owned()));
    let usual = (13..=30).rev().flat_map(|major| {
        [
            format!("/usr/lib/postgresql/{major}/bin"),
            format!("/usr/pgsql-{major}/bin"),
            format!("/opt/homebrew/opt/postgresql@{major}/bin"),
            format!("/usr/local/opt/postgresql@{major}/bin"),
        ]
    });
    let mut folders: Vec<_> = match setting {
        Some(folder) => vec![std::path::absolute(folder)?],
        None => on_path.chain(usual.map(PathBuf::from)).collect(),
    };
    folders.retain(|folder| folder.join("initdb").is_file() && folder.join("postgres").is_file());
    if folders.is_empty() {
        let lacking: &[_] = if Redis::is_installed() { &[POSTGRES] } else { &[POSTGRES, REDIS] };
        bail!(
            "Postgres was not found: {}, or set TIMEMACHINE_POSTGRES_BIN to the folder that holds initdb",
            install::advice(lacking)
        );
    }
    let Some(major) = major else { return Ok(folders.swap_remove(0)) };
    let has_major = |folder: &PathBuf| {
        let version = Command::new(folder.join("postgres")).arg("--version").output();
        version.is_ok_and(|it| String::from_utf8_lossy(&it.stdout).contains(&format!(") {major}")))
    };
    folders.into_iter().find(has_major).with_context(|| {
        format!("the data was made by Postgres {major}, which was not found; install that version")
    })
}
