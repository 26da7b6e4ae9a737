//! Bringing the schema up to date.

use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use aws_lc_rs::digest::{SHA384, digest};
use sqlx::{AssertSqlSafe, Connection as _, Executor, FromRow, PgConnection, migrate::Migration};
use tokio::time::timeout;

use super::{
    connector::{CONNECT_TIMEOUT, Connector},
    real_time::read_clock,
};
use crate::config::{Database, given};

pub async fn migrate(database: &Database) -> anyhow::Result<()> {
    Ok(connect_and_migrate(database).await?.close().await?)
}

/// For an instance's start, before anything asks what time it is.
pub async fn migrate_and_read_clock(database: &Database) -> anyhow::Result<()> {
    let mut connection = connect_and_migrate(database).await?;
    let read = timeout(CONNECT_TIMEOUT, read_clock(&mut connection)).await;
    read.context("Postgres does not answer")?.context("cannot read Postgres's clock")?;
    Ok(connection.close().await?)
}

/// Applies the migrations that the database lacks. Instances that start together take turns. With
/// none to apply, it only reads, so a role with no right to change the schema can serve.
async fn connect_and_migrate(database: &Database) -> anyhow::Result<PgConnection> {
    let connector = Connector::new(database)?.direct(database)?;
    let setting = given(database.database_direct_url.as_ref())
        .map_or("DATABASE_URL", |_| "TIMEMACHINE_DATABASE_DIRECT_URL");
    let connection = timeout(Duration::from_secs(10), connector.connect()).await;
    let mut connection = connection
        .with_context(|| format!("Postgres at {setting} does not answer"))?
        .map_err(|error| {
            let is_about_tls =
                ["certificate", "TLS"].iter().any(|it| error.to_string().contains(it));
            let advice = if is_about_tls { "; check its `sslmode` and `sslrootcert`" } else { "" };
            anyhow!("cannot connect to Postgres at {setting}: {error}{advice}")
        })?;
    ensure!(
        !shares_its_session(&connector, &mut connection).await,
        "{setting} is a pooler in transaction mode; set TIMEMACHINE_DATABASE_DIRECT_URL to Postgres itself"
    );
    let encoding: String =
        sqlx::query_scalar("SHOW server_encoding").fetch_one(&mut connection).await?;
    ensure!(encoding == "UTF8", "the database's encoding is {encoding}; it must be UTF8");
    if let Some(schema) = &connector.schema {
        connection.execute(AssertSqlSafe(format!("SET search_path = {schema}"))).await?;
    }
    let (found, mut migrator) = (Schema::read(&mut connection).await?, sqlx::migrate!());
    for migration in migrator.migrations.to_mut() {
        migration.checksum = found.checksum_for(migration).into();
    }
    found.check_is_ours(&migrator.migrations[0])?;
    if !migrator.iter().all(|migration| found.has(migration)) {
        // During a rolling upgrade, an older binary must start on a newer schema.
        migrator.set_ignore_missing(true);
        if let (None, Some(schema)) = (found.name, connector.schema) {
            migrator.create_schema(schema);
        }
        migrator.run(&mut connection).await.map_err(|error| {
            anyhow!(
                "cannot migrate the database. After a lock timeout, try again when any backup has ended; \
                 if this role may not, run `timemachine migrate` as one that may: {error}"
            )
        })?;
    }
    Ok(connection)
}

/// Whether a second connection is answered by the same process. Our settings, the schema among them,
/// would then be lost, and would apply to other clients. A busy pooler may go unnoticed.
async fn shares_its_session(connector: &Connector, first: &mut PgConnection) -> bool {
    let process = async |connection: &mut PgConnection| {
        <(i32,)>::from_row(&connection.fetch_one("SELECT pg_backend_pid()").await?)
    };
    let compare = async {
        let mut second = connector.connect().await?;
        let is_same = process(first).await? == process(&mut second).await?;
        second.close().await.map(|()| is_same)
    };
    matches!(timeout(CONNECT_TIMEOUT, compare).await, Ok(Ok(true)))
}

/// What is in the schema that the service is to use.
struct Schema {
    /// `None` if it does not exist yet.
    name: Option<String>,
    /// Without those of extensions, and sqlx's own.
    tables: Vec<String>,
    /// Each applied migration's version and checksum.
    applied: Vec<(i64, Vec<u8>)>,
}

impl Schema {
    async fn read(connection: &mut PgConnection) -> anyhow::Result<Self> {
        let query = sqlx::query_as(
            "SELECT current_schema()::text, ARRAY(
                 SELECT relname::text FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
                 WHERE nspname = current_schema() AND relkind IN ('r', 'p') AND NOT EXISTS (
                     SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
                 ORDER BY 1)",
        );
        let (name, mut tables): (_, Vec<String>) = query.fetch_one(&mut *connection).await?;
        let mut applied = Vec::new();
        if tables.extract_if(.., |table| table == "_sqlx_migrations").count() > 0 {
            let query =
                sqlx::query_as("SELECT version, checksum FROM _sqlx_migrations WHERE success");
            applied = query.fetch_all(connection).await.context("cannot read _sqlx_migrations")?;
        }
        Ok(Self { name, tables, applied })
    }

    /// That of its text with LF line ends, unless a build from a checkout with CRLF has applied it.
    fn checksum_for(&self, migration: &Migration) -> Vec<u8> {
        let [lf, crlf] = ["\n", "\r\n"].map(|end| {
            let text = migration.sql.as_str().replace("\r\n", "\n").replace('\n', end);
            digest(&SHA384, text.as_bytes()).as_ref().to_vec()
        });
        if self.applied.iter().any(|(_, checksum)| *checksum == crlf) { crlf } else { lf }
    }

    fn has(&self, migration: &Migration) -> bool {
        self.applied.iter().any(|(version, checksum)| {
            (*version, &checksum[..]) == (migration.version, &migration.checksum)
        })
    }

    /// A schema that has our `first` migration stays in use, whatever has joined it since.
    fn check_is_ours(&self, first: &Migration) -> anyhow::Result<()> {
        let foreign = match (self.applied.is_empty(), self.tables.first()) {
            _ if self.has(first) => return Ok(()),
            (false, _) => "another app's sqlx migrations".to_owned(),
            (true, Some(table)) => format!("another app's tables, such as `{table}`"),
            (true, None) => return Ok(()),
        };
        let name = self.name.as_deref().unwrap_or_default();
        bail!(
            "the schema `{name}` has {foreign}; set TIMEMACHINE_DATABASE_SCHEMA to one for this service alone, such as timemachine"
        )
    }
}
