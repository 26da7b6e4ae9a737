//! Telling an app what its users' clocks reach: to whom, in what words, and how often to try.

pub mod attempt;
pub mod decide;
pub mod edit;
pub mod log;
pub mod message;
pub mod occurrence;
pub mod passage;
pub mod secret;
pub mod waiting;
pub mod webhook;
