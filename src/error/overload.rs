//! The limits and time-outs that turn a request away, each of which the log names once an outage.

use strum::EnumCount;

use crate::logging::Outage;

#[derive(Clone, Copy, Debug, EnumCount, thiserror::Error)]
pub enum Overload {
    #[error("TIMEMACHINE_MAX_REQUESTS requests are in progress")]
    Requests,
    #[error("TIMEMACHINE_MAX_STREAMS event streams are open")]
    Streams,
    #[error("bodies and replies have used up their memory")]
    Memory,
    #[error("the wait to read a timeline from Redis timed out")]
    RedisLookups,
    #[error("the wait for a Postgres connection timed out")]
    PoolTimeout,
    #[error("the wait for a user's lock timed out")]
    LockTimeout,
    #[error("a statement timed out (statement_timeout)")]
    StatementTimeout,
}

impl Overload {
    pub fn log(self) {
        static OUTAGES: [Outage; Overload::COUNT] =
            [const { Outage::new("the service is overloaded") }; Overload::COUNT];
        OUTAGES[self as usize].failed(&self);
    }
}
