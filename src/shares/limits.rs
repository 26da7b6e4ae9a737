//! What callers share: how much of it an instance has, and how much one caller may have.

use anyhow::ensure;
use strum::{EnumCount, VariantArray};

use crate::{config::Settings, error::Overload};

const MIB: usize = 1024 * 1024;

/// The memory of a user's token. It is also the most that any request takes from its caller's share.
pub const USER_MEMORY: usize = 32 * MIB;
/// What a caller's large turns come with, between them.
pub const LARGE_MEMORY: usize = 128 * MIB;

#[derive(Clone, Copy, Debug, EnumCount, VariantArray)]
pub enum Resource {
    /// Client connections that carry a request, waiting or in progress, or a stream.
    Connections,
    Requests,
    Streams,
    /// In bytes: for bodies, for the work on them, and for replies until their last byte is sent.
    Memory,
    /// The right to use `LargeMemory` for a body, which one request of a caller has at a time.
    LargeBodyTurn,
    /// The same for what is read from the stores, and made of it. It is apart, since a request with a body may
    /// be waiting for a lock whose holder needs this.
    LargeWorkTurn,
    LargeMemory,
    PostgresConnections,
    /// Reads of timelines from Redis. A long queue of them would outlast its time-out, and break the link.
    RedisLookups,
    /// For computing, off the async threads.
    Threads,
}

#[derive(Clone, Copy)]
pub struct Limit {
    /// With what a request is told when none is left. `None` where a pool has a queue of its own.
    pub in_all: Option<(usize, Overload)>,
    /// For a token that reaches only its own user.
    pub for_a_user: usize,
    /// For a caller that reaches all users, such as an API key.
    pub for_a_backend: usize,
}

impl Limit {
    /// A backend serves many users, so it gets four fifths of `in_all`, and never all unless that is 1.
    fn new(in_all: usize, overload: Option<Overload>, for_a_user: usize) -> Self {
        let for_a_backend = in_all.saturating_sub((in_all / 5).max(1)).max(1);
        Self {
            in_all: overload.map(|overload| (in_all, overload)),
            for_a_user: for_a_user.min(for_a_backend),
            for_a_backend,
        }
    }

    fn same_for_each(self, limit: usize) -> Self {
        Self { for_a_user: limit, for_a_backend: limit, ..self }
    }
}

pub struct Limits {
    /// Client connections in all. One belongs to no caller until a request comes.
    pub connections: usize,
    requests: usize,
    streams: usize,
    streams_per_caller: Option<usize>,
    postgres_connections: usize,
}

impl Limits {
    /// For a process that may have `files` open.
    pub fn new(settings: &Settings, files: usize) -> anyhow::Result<Self> {
        let wanted = settings.max_connections as usize;
        ensure!(
            settings.max_streams.is_none_or(|streams| streams < wanted),
            "TIMEMACHINE_MAX_STREAMS must be below TIMEMACHINE_MAX_CONNECTIONS"
        );
        let kept = (Self::files_needed(settings) - wanted).min(files / 2);
        let connections = wanted.min(files - kept);
        let streams = settings.max_streams.unwrap_or(wanted * 3 / 4) * connections / wanted;
        if connections < wanted {
            tracing::warn!(
                files,
                connections,
                streams,
                "the limit on open files allows fewer connections than TIMEMACHINE_MAX_CONNECTIONS; \
                 raise it (`ulimit -Hn`) to {}, or lower the setting",
                Self::files_needed(settings)
            );
        }
        Ok(Self {
            connections,
            requests: settings.max_requests as usize,
            streams,
            streams_per_caller: settings.max_streams_per_caller,
            postgres_connections: settings.database_connections.into(),
        })
    }

    fn files_needed(settings: &Settings) -> usize {
        /// Calls to webhooks, Redis, the background's connections to Postgres, and name lookups.
        const FOR_THE_REST: usize = 256;
        settings.max_connections as usize
            + usize::from(settings.database_connections)
            + FOR_THE_REST
    }

    /// They only compute, and look up host names.
    pub fn blocking_threads() -> usize {
        std::thread::available_parallelism().map_or(8, |cores| 4 * cores.get())
    }

    pub(super) fn of(&self, resource: Resource) -> Limit {
        match resource {
            Resource::Connections => Limit::new(self.connections, None, self.connections / 4),
            Resource::Requests => Limit::new(self.requests, Some(Overload::Requests), 64),
            Resource::Streams => {
                let limit = Limit::new(self.streams, Some(Overload::Streams), 100);
                self.streams_per_caller.map_or(limit, |each| limit.same_for_each(each))
            }
            Resource::Memory => Limit::new(160 * MIB, Some(Overload::Memory), USER_MEMORY),
            Resource::LargeBodyTurn | Resource::LargeWorkTurn => Limit::new(1, None, 1),
            Resource::LargeMemory => {
                Limit::new(2 * LARGE_MEMORY, Some(Overload::Memory), 0).same_for_each(LARGE_MEMORY)
            }
            Resource::PostgresConnections => Limit::new(self.postgres_connections, None, 2),
            Resource::RedisLookups => Limit::new(16, Some(Overload::RedisLookups), 2),
            Resource::Threads => Limit::new(Self::blocking_threads(), None, 2),
        }
    }
}

impl Resource {
    /// Whether a user's use of it has a [`Pace`](super::pace::Pace).
    pub(super) fn is_paced(self) -> bool {
        matches!(self, Self::PostgresConnections | Self::Threads)
    }

    /// What a caller is told who is past their `share`.
    pub(super) fn refusal(self, share: usize) -> String {
        let limit = match self {
            Self::Connections => format!("{share} connections in use"),
            Self::Requests => format!("{share} requests at a time"),
            Self::Streams => format!("{share} open event streams"),
            Self::Memory => {
                format!("{} MiB of bodies and replies, and a large one, at a time", share / MIB)
            }
            Self::LargeMemory => format!("{} MiB for large requests at a time", share / MIB),
            Self::LargeBodyTurn => "one large body at a time".to_owned(),
            Self::LargeWorkTurn => "one large reply at a time".to_owned(),
            Self::PostgresConnections => format!("{share} database queries at a time"),
            Self::RedisLookups => format!("{share} reads of timelines at a time"),
            Self::Threads => format!("{share} long computations at a time"),
        };
        format!("the limit is {limit} for one caller; try again when some of yours have ended")
    }
}
