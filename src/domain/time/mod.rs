//! Instants, dates, durations and zones, and how they divide into a user's days.

pub mod bound;
pub mod civil;
pub mod day;
pub mod duration;
pub mod instant;
pub mod length;
pub mod real;
pub mod times;
pub mod user_date;
pub mod wall_clock;
pub mod when;
pub mod zone;
pub mod zone_offsets;
