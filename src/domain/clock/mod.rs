//! A user's virtual clock: what it reads, and the ways it moves.

pub mod expiry;
pub mod memory;
pub mod moves;
pub mod now;
pub mod offset;
pub mod shared;
pub mod travel;
