//! Telling an app what its users' clocks reach: to whom, in what words, and how often to try.

pub mod allowance;
pub mod attempt;
pub mod back_off;
pub mod backlog;
pub mod decide;
pub mod edit;
pub mod found;
pub mod headers;
pub mod health;
pub mod listing;
pub mod log;
pub mod message;
pub mod new_row;
pub mod occurrence;
pub mod passage;
pub mod secret;
#[cfg(test)]
mod tests;
pub mod waiting;
pub mod webhook;
