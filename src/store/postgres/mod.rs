//! Reaching Postgres. The SQL of each subject is with that subject.

mod address;
mod connection;
mod connector;
mod failure;
mod migrate;
mod monitor;
mod pool;
mod slots;
mod statement;

pub use self::{
    connection::Connection,
    migrate::migrate,
    monitor::Monitor,
    pool::Postgres,
    statement::{Statement, column, past_prefix},
};
