//! Templates: their versions, and the rollouts of those. Postgres answers every read, since these
//! routes are for a team's own tools.

pub mod rollout;
pub mod versions;
