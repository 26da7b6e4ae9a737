//! Log lines: how they are written, what work caused them, and how often a failure is told.

mod outage;
mod output;
pub mod spans;

pub use self::{
    outage::Outage,
    output::start_logging,
    spans::{RequestTag, spawn_blocking},
};
