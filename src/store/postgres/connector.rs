//! Making connections, and checking them before they are used again.

use std::time::Duration;

use deadpool::{
    Runtime,
    managed::{self, Pool, RecycleError},
};
use sqlx::{
    AssertSqlSafe, ConnectOptions, Connection as _, Executor, FromRow, PgConnection,
    postgres::PgConnectOptions,
};

use super::address::options;
use crate::{
    config::{Database, given},
    error::Unavailable,
};

pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
pub const PING_TIMEOUT: Duration = Duration::from_secs(1);

const SETTINGS: [&str; 5] = [
    "statement_timeout = '5s'",
    "lock_timeout = '3s'",
    // Frees a user's lock when the instance that holds it is cut off.
    "idle_in_transaction_session_timeout = '10s'",
    // Enough to sort the largest timeline in memory.
    "work_mem = '32MB'",
    // A few large timelines raise the estimates for everyone's, and compiling would add a second to each write.
    "jit = off",
];

/// A prepared statement keeps its plan while its tables grow, and a queue's statistics are never right. These
/// leave the planner only the plan that suits any size: looking each key up in an index. `docs/architecture.md`
/// says how to write a statement for them.
const PLANNER_SETTINGS: [&str; 5] = [
    "enable_seqscan = off",
    "enable_bitmapscan = off",
    "enable_hashjoin = off",
    "enable_mergejoin = off",
    "plan_cache_mode = force_generic_plan",
];

/// Between two indexes that cost the same on an empty table, Postgres may still choose badly. So a connection
/// plans afresh after this many uses, for the sizes that the tables have then.
const USES_OF_A_PLAN: usize = 1000;

#[derive(Clone)]
pub struct Connector {
    pub options: PgConnectOptions,
    /// Quoted for SQL.
    pub schema: Option<String>,
    /// Behind a pooler in transaction mode, nothing outlasts a transaction: no setting, and no
    /// prepared statement.
    pub has_session: bool,
}

pub struct ServerState {
    /// Tells its tables from restored ones.
    pub storage_id: String,
    pub is_read_only: bool,
}

impl Connector {
    /// For requests.
    pub fn new(database: &Database) -> anyhow::Result<Self> {
        let mut options = options("DATABASE_URL", &database.database_url)?;
        let has_session = given(database.database_direct_url.as_ref()).is_none();
        if !has_session {
            options = options.statement_cache_capacity(0);
        }
        let schema = given(database.database_schema.as_ref())
            .map(|name| format!("\"{}\"", name.replace('"', "\"\"")));
        Ok(Self { options, schema, has_session })
    }

    /// For migrating, listening and background work, which need a session.
    pub fn direct(self, database: &Database) -> anyhow::Result<Self> {
        let Some(url) = given(database.database_direct_url.as_ref()) else { return Ok(self) };
        let options = options("TIMEMACHINE_DATABASE_DIRECT_URL", url)?;
        Ok(Self { options, has_session: true, ..self })
    }

    /// What begins a transaction, in which each statement sees all that was committed before it.
    pub fn begin(&self) -> String {
        let begin = "BEGIN ISOLATION LEVEL READ COMMITTED";
        // A standby refuses READ WRITE, which keeps a pooler from handing us one unnoticed.
        if self.has_session {
            format!("{begin};")
        } else {
            format!("{begin} READ WRITE; {}", self.set("SET LOCAL"))
        }
    }

    fn set(&self, command: &str) -> String {
        let path = self.schema.as_ref().map(|schema| format!("search_path = {schema}"));
        let settings = SETTINGS.into_iter().chain(PLANNER_SETTINGS).map(str::to_owned).chain(path);
        settings.map(|setting| format!("{command} {setting};")).collect::<Vec<_>>().concat()
    }

    /// A connection with none of our settings.
    pub async fn connect(&self) -> sqlx::Result<PgConnection> {
        let mut connection = self.options.connect().await?;
        let (is_standby,) =
            FromRow::from_row(&connection.fetch_one("SELECT pg_is_in_recovery()").await?)?;
        refuse_standby(is_standby).map(|()| connection)
    }

    /// Fails unless the server is still a primary. This is a real query, which a pooler cannot answer by
    /// itself as it does a login.
    pub async fn state(&self, connection: &mut PgConnection) -> sqlx::Result<ServerState> {
        let sql = format!(
            "{} SELECT pg_is_in_recovery(), storage_id(), current_setting('transaction_read_only')::bool",
            self.set("SET LOCAL")
        );
        let row = connection.fetch_all(AssertSqlSafe(sql)).await?.pop();
        let (is_standby, storage_id, is_read_only) =
            FromRow::from_row(&row.ok_or(sqlx::Error::RowNotFound)?)?;
        refuse_standby(is_standby).map(|()| ServerState { storage_id, is_read_only })
    }

    pub fn pool(self, size: u16) -> Pool<Self> {
        Pool::builder(self)
            .max_size(size.into())
            .runtime(Runtime::Tokio1)
            .create_timeout(Some(CONNECT_TIMEOUT))
            .recycle_timeout(Some(PING_TIMEOUT))
            .build()
            .expect("the runtime that time-outs need is set")
    }
}

/// A standby can be behind, and what is read from it would be cached as if it were current.
fn refuse_standby(is_standby: bool) -> sqlx::Result<()> {
    if is_standby {
        return Err(std::io::Error::other(Unavailable::Standby).into());
    }
    Ok(())
}

impl managed::Manager for Connector {
    type Type = PgConnection;
    type Error = sqlx::Error;

    async fn create(&self) -> sqlx::Result<PgConnection> {
        let mut connection = self.connect().await?;
        if self.has_session {
            connection.execute(AssertSqlSafe(self.set("SET"))).await?;
        }
        Ok(connection)
    }

    /// A connection in steady use needs no ping; one that sat idle may have missed a restart.
    async fn recycle(
        &self,
        connection: &mut PgConnection,
        usage: &managed::Metrics,
    ) -> managed::RecycleResult<sqlx::Error> {
        if usage.last_used() > Duration::from_millis(50) {
            connection.ping().await.map_err(RecycleError::Backend)?;
            // One large batch would otherwise leave its buffers behind for good.
            connection.shrink_buffers();
        }
        if usage.recycle_count % USES_OF_A_PLAN == USES_OF_A_PLAN - 1 && self.has_session {
            connection.execute("DISCARD PLANS").await.map_err(RecycleError::Backend)?;
        }
        Ok(())
    }
}
