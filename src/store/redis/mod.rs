//! Reaching Redis.

mod address;
mod link;
mod monitor;
mod pool;

pub use self::{
    address::Address,
    link::{CheckedOut, Link, Unanswered},
    monitor::Redis,
};
