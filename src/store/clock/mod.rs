//! Users' clocks, each on its own or shared, and the time that a clock and a context give.

pub mod offset;
pub mod shared;
pub mod time;
