//! Recurrence. A [`rule`] gives wall times, and a [`series`] places them in a zone.
//!
//! All of it draws on one [`Budget`] for each request, which ends in a refusal and never in a
//! shortened answer.

mod budget;
mod pattern;
mod pattern_input;
pub mod rule;
pub mod series;
#[cfg(test)]
mod tests;

pub use self::budget::Budget;
