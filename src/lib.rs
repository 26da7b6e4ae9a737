//! TimeMachine gives each user of an app their own time, over HTTP. The product is the
//! `timemachine` binary; this library is its inside, and offers no Rust API.
//!
//! `docs/architecture.md` has a map of the modules, and follows a read, a write and a delivery through them.

mod api;
mod coalesce;
mod commands;
mod config;
mod copy_user;
mod delivery;
mod demo;
mod domain;
mod error;
// Public only for the binary and the test harness.
#[doc(hidden)]
#[allow(clippy::missing_errors_doc, clippy::must_use_candidate)]
pub mod local;
mod logging;
mod metrics;
mod serve;
mod shares;
mod store;
mod supervisor;
mod trust;
mod write;

#[doc(hidden)]
pub use commands::main;
