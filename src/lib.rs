//! TimeMachine gives each user of an app their own time, over HTTP. The product is the
//! `timemachine` binary; this library is its inside, and offers no Rust API.
//!
//! | Module | Job | Uses |
//! |---|---|---|
//! | `domain` | the rules of time, with no I/O | nothing of ours |
//! | `store` | all SQL and Redis, and the cache protocol | `domain` |
//! | `api` | all HTTP | `store`, `domain` |
//! | `server` | wiring, connections and shutdown | `api`, `store` |
//! | `logging` | log lines, and the request that caused each | nothing of ours |
//! | `local` | a private Postgres and Redis | nothing of ours |
//! | `demo` | the sample user and the receiver of `--demo` | `store`, `domain` |
//! | `commands` | what each subcommand does | all of the above |
//!
//! `docs/architecture.md` follows a read and a write through them.

mod api;
mod commands;
mod config;
mod demo;
mod domain;
// Public only for the binary and the test harness.
#[doc(hidden)]
#[allow(clippy::missing_errors_doc, clippy::must_use_candidate)]
pub mod local;
mod logging;
mod metrics;
mod server;
mod store;

#[doc(hidden)]
pub use commands::main;
