//! Reaching Postgres. The SQL of each subject is with that subject.

mod address;
mod connection;
mod connector;
mod failure;
mod migrate;
mod monitor;
mod pool;
mod real_time;
mod slots;
mod statement;

pub use self::{
    connection::Connection,
    migrate::migrate,
    monitor::Monitor,
    pool::Postgres,
    real_time::{clock_problem, set_real_time},
    statement::{Statement, column, past_prefix},
};
