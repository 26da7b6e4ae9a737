//! A private Postgres and Redis, run from the machine's own binaries on loopback ports with
//! passwords. Neither outlives the process that started it, however that process ends.

pub mod banner;
mod install;
mod postgres;
mod process;
mod redis;
pub mod throwaway;

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow};
use nix::unistd::Uid;

pub use self::{postgres::Postgres, redis::Redis};

/// The servers of `timemachine local`. Dropping this stops them.
pub struct PrivateServers {
    redis: Option<Redis>,
    pub postgres: Postgres,
    pub data_dir: PathBuf,
    /// Released last, when the servers have stopped.
    _lock: File,
}

impl PrivateServers {
    pub fn start(data_dir: Option<PathBuf>, postgres_bin: Option<&Path>) -> anyhow::Result<Self> {
        let data_dir = std::path::absolute(data_dir.map_or_else(default_data_dir, Ok)?)?;
        let shown = data_dir.display();
        let lock = fs::create_dir_all(&data_dir)
            .and_then(|()| File::create(data_dir.join("lock")))
            .with_context(|| {
                format!("cannot write to {shown}; TIMEMACHINE_DATA_DIR chooses another folder")
            })?;
        lock.try_lock().map_err(|_| {
            anyhow!(
                "another `timemachine local` is using {shown}; stop it, or set TIMEMACHINE_DATA_DIR"
            )
        })?;
        let postgres = Postgres::start(&data_dir, postgres_bin)?;
        let redis = Redis::is_installed().then(|| Redis::start(&data_dir)).transpose()?;
        if redis.is_none() {
            tracing::warn!("redis-server is not installed: {}", install::advice(&[install::REDIS]));
        }
        Ok(Self { redis, postgres, data_dir, _lock: lock })
    }

    pub fn redis_url(&self) -> Option<String> {
        self.redis.as_ref().map(Redis::url)
    }
}

/// Root's home is closed to the user that Postgres must run as.
fn default_data_dir() -> anyhow::Result<PathBuf> {
    let parent =
        if Uid::effective().is_root() { Some("/var/lib".into()) } else { dirs::data_local_dir() };
    Ok(parent.context("there is no home folder; set TIMEMACHINE_DATA_DIR")?.join("timemachine"))
}
