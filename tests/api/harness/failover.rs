//! Second servers: a Postgres standby, another Redis, and a Sentinel.

use std::{
    fs,
    net::TcpListener,
    os::unix::fs::MetadataExt,
    process::{Child, Command, Stdio},
    sync::atomic::{AtomicU64, Ordering},
};

use tempfile::TempDir;
use timemachine::local::{Postgres, Redis};

use super::{Servers, ask_redis, eventually, run_sql};

pub struct Standby {
    pub postgres: Postgres,
    dir: TempDir,
}

impl Standby {
    pub fn of(servers: &Servers) -> Self {
        let dir = TempDir::new().unwrap();
        let (home, original) = (dir.path().join("postgres"), servers.dir.path().join("postgres"));
        fs::create_dir(&home).unwrap();
        fs::copy(original.join("password"), home.join("password")).unwrap();
        let mut backup = Command::new("pg_basebackup");
        backup.args([
            "--write-recovery-conf",
            "--checkpoint=fast",
            "--no-sync",
            "--no-manifest",
            "-d",
            &servers.postgres.url(),
        ]);
        assert!(backup.arg("-D").arg(home.join("data")).status().unwrap().success());
        let owner = original.metadata().unwrap().uid().to_string();
        assert!(Command::new("chown").args(["-R", &owner]).arg(&home).status().unwrap().success());
        let standby = Self { postgres: Postgres::start(dir.path(), None).unwrap(), dir };
        eventually("it streams", || {
            run_sql(
                &standby.postgres,
                "SELECT count(*) FROM pg_stat_wal_receiver WHERE status = 'streaming'",
            ) == Some(1)
        });
        standby
    }

    /// It gets nothing more from the primary.
    pub fn fall_behind(&self) {
        run_sql(&self.postgres, "ALTER SYSTEM SET primary_conninfo = ''");
        run_sql(&self.postgres, "SELECT pg_reload_conf()");
        eventually("it stops", || {
            run_sql(&self.postgres, "SELECT count(*) FROM pg_stat_wal_receiver") == Some(0)
        });
    }

    /// Stops the primary, and takes its place in `servers`.
    pub fn promote(self, servers: &mut Servers) {
        servers.postgres.stop();
        run_sql(&self.postgres, "SELECT pg_promote()");
        servers.postgres = self.postgres;
        servers.later_dirs[0] = Some(self.dir);
    }
}

/// Another primary, with the same password.
pub struct SpareRedis {
    pub redis: Redis,
    dir: TempDir,
}

impl SpareRedis {
    pub fn beside(servers: &Servers) -> Self {
        let dir = TempDir::new().unwrap();
        Self {
            redis: Redis::with_password(dir.path(), servers.redis.password.clone()).unwrap(),
            dir,
        }
    }

    /// Stops the Redis of `servers`, and takes its place there.
    pub fn replace(self, servers: &mut Servers) {
        servers.redis = self.redis;
        servers.later_dirs[1] = Some(self.dir);
    }
}

pub struct Sentinel {
    process: Child,
    url: String,
    primary_url: String,
    own_connections: AtomicU64,
    _dir: TempDir,
}

impl Sentinel {
    /// It starts no failover by itself.
    pub fn watching(servers: &Servers) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let (dir, Redis { password, port: primary, .. }) =
            (TempDir::new().unwrap(), &servers.redis);
        let settings = format!(
            "bind 127.0.0.1\nport {port}\nsentinel monitor Main 127.0.0.1 {primary} 2\nsentinel auth-pass Main {password}\n"
        );
        fs::write(dir.path().join("sentinel.conf"), settings).unwrap();
        let mut command = Command::new(
            which::which("redis-server").or_else(|_| which::which("valkey-server")).unwrap(),
        );
        command.args(["sentinel.conf", "--sentinel"]).current_dir(dir.path()).stdout(Stdio::null());
        let (url, primary_url) =
            (format!("redis://127.0.0.1:{port}"), format!("redis://:{password}@Main"));
        let sentinel = Self {
            process: command.spawn().unwrap(),
            url,
            primary_url,
            own_connections: 0.into(),
            _dir: dir,
        };
        eventually("the Sentinel answers", || sentinel.primary() == Some(*primary));
        sentinel
    }

    /// For an instance that asks it.
    pub fn settings(&self) -> [(&str, &str); 2] {
        [("REDIS_URL", &self.primary_url), ("TIMEMACHINE_REDIS_SENTINELS", &self.url)]
    }

    /// How often others have connected to it.
    pub fn connections(&self) -> u64 {
        let own = self.own_connections.fetch_add(1, Ordering::Relaxed);
        let stats: redis::InfoDict = ask_redis(&self.url, &["INFO", "stats"]).unwrap();
        stats.get::<u64>("total_connections_received").unwrap() - own
    }

    fn primary(&self) -> Option<u16> {
        let address =
            ask_redis::<(String, u16)>(&self.url, &["SENTINEL", "get-master-addr-by-name", "Main"]);
        address.ok().map(|(_, port)| port)
    }

    /// Gives the primary a replica, and has that promoted. The old primary goes on as one too.
    pub fn fail_over(&self, servers: &Servers) -> SpareRedis {
        let spare = SpareRedis::beside(servers);
        let ask = |command: &[&str]| ask_redis::<String>(&spare.redis.url(), command).unwrap();
        servers.redis::<()>(&["CONFIG", "SET", "repl-diskless-sync-delay", "0"]);
        ask(&["CONFIG", "SET", "masterauth", &servers.redis.password]);
        ask(&["REPLICAOF", "127.0.0.1", &servers.redis.port.to_string()]);
        eventually("it has caught up", || {
            ask(&["INFO", "replication"]).contains("master_link_status:up")
        });
        ask_redis::<()>(&self.url, &["SENTINEL", "RESET", "Main"]).unwrap();
        eventually("a failover begins", || {
            ask_redis::<()>(&self.url, &["SENTINEL", "FAILOVER", "Main"]).is_ok()
        });
        eventually("the failover ends", || {
            let state: Vec<String> = ask_redis(&self.url, &["SENTINEL", "MASTER", "Main"]).unwrap();
            state.contains(&spare.redis.port.to_string())
        });
        spare
    }
}

impl Drop for Sentinel {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
