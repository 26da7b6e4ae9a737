//! Clients at work on two instances while random faults strike.
//!
//! `CHAOS_READS`, `CHAOS_DELIVERIES`, `CHAOS_OPERATIONS` and `CHAOS_FAULTS` say how long each run lasts, `CHAOS_SECONDS`
//! ends it sooner, and `CHAOS_SEED` picks the faults. A fault holds up the readers that meet it, so
//! more `CHAOS_READERS` check more reads, and more `CHAOS_USERS` make more operations.

mod deliveries;
mod reads;
mod reminders;
mod storm;
