//! A pool whose connections are all to one server. Its address can come to mean another, and the term
//! names only one, so each new connection must find the server that the first did.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, anyhow, ensure};
use deadpool_redis::{Connection, Hook, HookError, Manager, Pool, PoolError};
use redis::{ConnectionInfo, InfoDict, RedisError, aio::MultiplexedConnection};

use super::address::time_outs;

/// Two that reads share, and one that writes do.
const MAX_CONNECTIONS: usize = 3;

pub struct ServerPool {
    pool: Pool,
    server_id: Arc<OnceLock<String>>,
}

impl ServerPool {
    pub fn new(server: ConnectionInfo, probe_key: &str) -> anyhow::Result<Self> {
        let (server_id, probe_key) = (Arc::<OnceLock<_>>::default(), probe_key.to_owned());
        let first = server_id.clone();
        let check = Hook::async_fn(move |connection, _| {
            let (first, probe_key) = (first.clone(), probe_key.clone());
            Box::pin(async move {
                let checked = check_server(connection, &probe_key, &first).await;
                checked.map_err(|error| HookError::message(error.to_string()))
            })
        });
        let pool = Pool::builder(Manager::new_with_config(server, time_outs())?);
        Ok(Self { pool: pool.max_size(MAX_CONNECTIONS).post_create(check).build()?, server_id })
    }

    /// A refusal is in words that name no address.
    pub async fn connection(&self) -> anyhow::Result<Connection> {
        self.pool.get().await.map_err(|error| match error {
            PoolError::PostCreateHook(refusal) => anyhow!("{refusal}"),
            PoolError::Backend(cause) => {
                let problem = match cause.to_string() {
                    text if text.contains("UnknownIssuer") => {
                        "its certificate is from an unknown authority; put that in TIMEMACHINE_CA_FILE"
                    }
                    text if text.contains("peer certificate") => "its certificate is refused",
                    _ => "it cannot be reached, or refuses the login",
                };
                anyhow!("{cause}").context(problem)
            }
            other => other.into(),
        })
    }

    /// Empty until the first connection is made.
    pub fn server_id(&self) -> &str {
        self.server_id.get().map_or("", String::as_str)
    }

    pub fn size(&self) -> usize {
        self.pool.status().size
    }
}

async fn check_server(
    connection: &mut MultiplexedConnection,
    probe_key: &str,
    first_id: &OnceLock<String>,
) -> anyhow::Result<()> {
    let is_cluster = info(connection, "cluster").await?.get("cluster_enabled") == Some(1);
    ensure!(!is_cluster, "it runs in cluster mode, which is not supported");
    let id = server_id(connection, probe_key).await?;
    let first_id = first_id.get_or_init(|| id.clone());
    ensure!(*first_id == id, "two connections reached different servers");
    Ok(())
}

/// Its `master_replid`. Fails unless the server is a primary that takes writes.
pub async fn server_id(
    connection: &mut MultiplexedConnection,
    probe_key: &str,
) -> anyhow::Result<String> {
    let replication = info(connection, "replication").await?;
    let field = |name: &str, shows: &str| {
        let value = replication.get::<String>(name).filter(|value| !value.is_empty());
        value.with_context(|| format!("its INFO replication has no `{name}`, which shows {shows}"))
    };
    ensure!(field("role", "that it is a primary")? == "master", "it is a replica");
    let id = field("master_replid", "a restart or a failover")?;
    let deleted = redis::cmd("UNLINK").arg(probe_key).exec_async(connection).await;
    deleted.map_err(|error| failure(&error, "it takes no writes, or refuses UNLINK")).map(|()| id)
}

async fn info(connection: &mut MultiplexedConnection, section: &str) -> anyhow::Result<InfoDict> {
    let info = redis::cmd("INFO").arg(section).query_async(connection).await;
    info.map_err(|error| failure(&error, &format!("it refuses the command INFO {section}")))
}

/// Of a command that Redis may have refused, or not have answered at all.
pub fn failure(error: &RedisError, refusal: &str) -> anyhow::Error {
    let problem = match error.code() {
        None => "it does not answer",
        Some("NOAUTH") => "it needs a password",
        Some("LOADING" | "BUSY") => "it is loading its data, or running a long script",
        Some(_) => refusal,
    };
    anyhow!("{error}").context(problem.to_owned())
}
