//! Each caller's share of an instance. Past it they wait briefly behind their own requests and are then
//! refused, so no caller can take what the others need.
//!
//! [`limits`] is the table of what is shared. A request is admitted with a [`Ticket`], and all that it runs
//! is charged to that through the functions here. Background work has no ticket, and is charged nothing.

mod limits;
mod memory;
mod pace;
mod share;
mod ticket;

pub use self::{
    limits::{Limits, Resource},
    memory::SMALL_BYTES,
    share::{Held, Shares},
    ticket::{
        Admitted, COPIES_OF_JSON, Ticket, caller_name, off_thread, off_thread_if_large,
        release_memory, reserve, reserve_for_body, reserve_for_json, take, uncharged,
    },
};
