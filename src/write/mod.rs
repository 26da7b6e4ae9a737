//! Every change to what is stored. A write to a user goes through the [`pipeline`], and the file of each
//! subject has only that subject's changes.

pub mod background;
pub mod clock;
pub mod context;
pub mod once;
pub mod pipeline;
mod request;
pub mod signals;
pub mod template;
pub mod timeline;
pub mod user;
pub mod webhook;
mod writer;

pub use self::{
    pipeline::{Change, Effect, Record, Reply, Target, Transaction, write},
    request::{Precondition, SharedWrite, WriteRequest},
    writer::Writer,
};
