//! A `timemachine local` on a free port, which lasts as long as some other process and leaves nothing behind.
//! All who name that process get the same one, as the workers of a test runner must.

use std::{
    env,
    fs::{self, DirBuilder, File},
    io::{self, Read, Write},
    os::unix::{
        fs::{DirBuilderExt, MetadataExt, OpenOptionsExt},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread::sleep,
    time::Duration,
};

use anyhow::{Context, bail, ensure};
use nix::{
    sys::signal::kill,
    unistd::{Pid, Uid},
};

use super::banner;

const LOG: &str = "service.log";

/// Runs the service until the owner has gone, and then removes the folder.
///
/// - The shell lets go of the log at once, so that the lock on it lasts exactly as long as the service.
/// - A zombie counts as gone, since in a container nobody may ever wait for it.
/// - A service that was still starting may be outlived by its Postgres for a moment, hence the second `rm`.
const STOP_WITH_OWNER: &str = r#"
    owner=$1 folder=$2
    shift 2
    "$@" &
    exec >/dev/null 2>&1
    trap '' TERM
    PATH=$PATH:/usr/bin:/bin
    is_zombie() { read -r state <"/proc/$owner/stat" && [ "${state##*) Z }" != "$state" ]; }
    while kill -0 "$owner" && ! is_zombie; do sleep 0.1; done
    kill 0
    wait
    rm -rf "$folder" || { sleep 2; rm -rf "$folder"; }"#;

/// Starts it unless it runs, and gives its URL once it is ready.
pub fn url_for(owner: i32) -> anyhow::Result<String> {
    ensure!(is_running(owner), "you have no process {owner}");
    let folder = own_folder(owner)?;
    let mut log = open_log(&folder, owner).context("cannot start a throwaway service")?;
    let mut output = Vec::new();
    loop {
        let has_stopped = log.try_lock_shared().is_ok();
        log.read_to_end(&mut output)?;
        let output = String::from_utf8_lossy(&output);
        if has_stopped {
            io::stderr().write_all(output.as_bytes())?;
            bail!("the throwaway service did not start; its log is above");
        }
        if let Some(url) = banner::url_in(&output) {
            return Ok(url.to_owned());
        }
        sleep(Duration::from_millis(10));
    }
}

fn own_folder(owner: i32) -> anyhow::Result<PathBuf> {
    let user = Uid::effective();
    // Root's own may be closed to the user that Postgres must run as.
    let parent = if user.is_root() { "/tmp".into() } else { env::temp_dir() };
    let prefix = format!("timemachine-{user}-");
    remove_abandoned(&parent, &prefix);
    let folder = std::path::absolute(parent.join(format!("{prefix}{owner}")))?;
    let made = DirBuilder::new().recursive(true).mode(0o711).create(&folder);
    made.with_context(|| format!("cannot make {}; TMPDIR chooses its place", folder.display()))?;
    // Anyone can tell its name beforehand.
    let found = folder.symlink_metadata()?;
    ensure!(found.is_dir() && found.uid() == user.as_raw(), "{} is not yours", folder.display());
    Ok(folder)
}

/// A folder is left only if its shell was killed too, as when the machine goes down.
fn remove_abandoned(parent: &Path, prefix: &str) {
    for entry in parent.read_dir().into_iter().flatten().flatten() {
        let (name, log) = (entry.file_name(), entry.path().join(LOG));
        let owner = name.to_str().and_then(|name| name.strip_prefix(prefix)?.parse().ok());
        let is_own = entry.metadata().is_ok_and(|it| it.uid() == Uid::effective().as_raw());
        if is_own && owner.is_some_and(|it| !is_running(it)) && log.exists() && !is_locked(&log) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

fn is_running(pid: i32) -> bool {
    kill(Pid::from_raw(pid), None).is_ok()
}

fn is_locked(log: &Path) -> bool {
    File::open(log).is_ok_and(|log| log.try_lock_shared().is_err())
}

/// The log of the service, which is started unless one has its log locked.
fn open_log(folder: &Path, owner: i32) -> io::Result<File> {
    let one_at_a_time = File::open(folder)?;
    one_at_a_time.lock()?;
    let path = folder.join(LOG);
    if is_locked(&path) {
        return File::open(path);
    }
    // What is there is from a start that failed, or from before the machine went down.
    let _ = (fs::remove_file(&path), fs::remove_dir_all(folder.join("postgres")));
    let log = File::options().append(true).create_new(true).mode(0o600).open(&path)?;
    log.lock()?;
    Command::new("/bin/sh")
        .args(["-c", STOP_WITH_OWNER, "sh", &owner.to_string()])
        .args([folder, &env::current_exe()?])
        .args(["local", "--listen", "127.0.0.1:0", "--data-dir"])
        .arg(folder)
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .stderr(log)
        // Ctrl-C must not reach it, since the tests still have to tidy up.
        .process_group(0)
        .spawn()?;
    File::open(path)
}
