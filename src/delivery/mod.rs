//! Delivering what falls due. `docs/webhooks.md` has the promise, and `docs/architecture.md` the design.
//!
//! What a clock reaches becomes rows of `deliveries` in one of two ways, both under the user's lock:
//! a write collects for its users, and the [`collector`] for those whose time has come. The [`sender`]
//! then works through the rows. A [`step`]ping advance is a series of writes that waits for it.

pub mod abandoned;
pub mod collector;
pub mod gauges;
pub mod sender;
pub mod step;
pub mod travel_users;
