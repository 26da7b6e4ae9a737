//! Watches whether Postgres can be reached and takes writes, whether it may have gone back to older data, and its clock.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::Duration,
};

use sqlx::PgConnection;
use tokio::{
    sync::watch,
    time::{sleep, timeout},
};

use super::{
    connector::{CONNECT_TIMEOUT, Connector, PING_TIMEOUT, ServerState},
    failure,
    real_time::read_clock,
};
use crate::error::Unavailable;

const PING_INTERVAL: Duration = Duration::from_millis(250);
/// While Postgres is read-only, each check takes a new connection.
const READ_ONLY_INTERVAL: Duration = Duration::from_secs(1);

pub struct Monitor {
    connector: Connector,
    problem: watch::Sender<Option<Unavailable>>,
    /// A database or a role that is made read-only, or writable again, is so only in new sessions.
    wants_new_session: AtomicBool,
    generation: AtomicU64,
}

/// A connection, and what it last said.
type Watched = (PgConnection, ServerState);

impl Monitor {
    pub fn new(connector: Connector) -> Self {
        let (problem, wants_new_session) = (watch::Sender::new(None), false.into());
        Self { connector, problem, wants_new_session, generation: 0.into() }
    }

    /// What is wrong with Postgres, if anything.
    pub fn problem(&self) -> Option<Unavailable> {
        self.problem.borrow().clone()
    }

    /// Waits until it cannot even be read.
    pub async fn until_unreachable(&self) -> Unavailable {
        let mut problem = self.problem.subscribe();
        let stops_reads = |it: &Option<_>| !matches!(it, None | Some(Unavailable::ReadOnly));
        let found = problem.wait_for(stops_reads).await.ok().and_then(|it| it.clone());
        found.expect("the monitor has the sender, and there is a problem")
    }

    pub(super) fn note_read_only_session(&self) {
        self.wants_new_session.store(true, Ordering::Relaxed);
    }

    /// Rises when another server may have answered, and when tables were restored. Either can give out
    /// version numbers again, so what was read in an earlier generation must not be used.
    pub fn generation(&self) -> u64 {
        self.generation.load(Ordering::SeqCst)
    }

    pub async fn run(self: Arc<Self>) {
        let mut watched = None;
        loop {
            if self.wants_new_session.swap(false, Ordering::Relaxed) {
                watched = self.connect(PING_TIMEOUT).await.ok().or(watched);
            }
            let checked = self.check(watched.take()).await;
            let is_read_only = checked.as_ref().is_ok_and(|(_, state)| state.is_read_only);
            let problem = checked.as_ref().err().cloned();
            self.report(problem.or(is_read_only.then_some(Unavailable::ReadOnly)));
            watched = checked.ok();
            self.wants_new_session.fetch_or(is_read_only, Ordering::Relaxed);
            sleep(if is_read_only { READ_ONLY_INTERVAL } else { PING_INTERVAL }).await;
        }
    }

    fn report(&self, problem: Option<Unavailable>) {
        let kind = |it: &Option<Unavailable>| it.as_ref().map(std::mem::discriminant);
        if kind(&problem) == kind(&self.problem.borrow()) {
            return;
        }
        match &problem {
            None => tracing::info!("Postgres is reachable again, and takes writes"),
            Some(Unavailable::ReadOnly) => tracing::warn!("Postgres is read-only"),
            Some(other) => tracing::warn!(cause = other.cause(), "Postgres is unreachable"),
        }
        self.problem.send_replace(problem);
    }

    /// Postgres counts as unreachable only when a query and then a fresh connection both fail.
    async fn check(&self, watched: Option<Watched>) -> Result<Watched, Unavailable> {
        let connect_timeout = if watched.is_some() { PING_TIMEOUT } else { CONNECT_TIMEOUT };
        if let Some((mut open, before)) = watched
            && let Ok(Ok(state)) = timeout(PING_TIMEOUT, self.state(&mut open)).await
        {
            let was_restored = state.storage_id != before.storage_id;
            self.generation.fetch_add(was_restored.into(), Ordering::SeqCst);
            return Ok((open, state));
        }
        self.connect(connect_timeout).await
    }

    async fn state(&self, connection: &mut PgConnection) -> sqlx::Result<ServerState> {
        // First, since a standby is refused, and its clock is no authority.
        let state = self.connector.state(connection).await?;
        read_clock(connection).await.map(|()| state)
    }

    async fn connect(&self, longest: Duration) -> Result<Watched, Unavailable> {
        let connect = async {
            let mut connection = self.connector.connect().await?;
            self.state(&mut connection).await.map(|state| (connection, state))
        };
        let connected = timeout(longest, connect).await;
        self.generation.fetch_add(1, Ordering::SeqCst);
        let connected =
            connected.map_err(|_| Unavailable::Unreachable("it does not answer".into()))?;
        connected.map_err(|error| failure::of_connecting(&error))
    }
}
