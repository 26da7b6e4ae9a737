//! Templates: their versions, the rollouts of those, and their users. Postgres answers every read, since these
//! routes are for a team's own tools.

pub mod editions;
pub mod enrolled;
pub mod rollout;
pub mod versions;
