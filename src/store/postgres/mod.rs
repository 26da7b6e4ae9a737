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
    migrate::{migrate, migrate_and_read_clock},
    monitor::Monitor,
    pool::Postgres,
    real_time::clock_problem,
    statement::{Statement, column, past_prefix},
};
