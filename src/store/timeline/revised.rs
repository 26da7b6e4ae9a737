//! The second at which each timeline's calendar export last changed. Calendar programs take an event only
//! if that is later than their copy's, so each change adds at least one, even within the same second.
//!
//! It is the later of `revised_s` and `updated_ms`. Saving a head raises it, and so does what is here.
//! Deleting a head keeps it in `deleted_timelines`.

use crate::{
    domain::{Instant, RefType, UserId},
    error::Result,
    store::Connection,
};

/// For a change of the users' wall clocks at the real time `at`. Returns the timelines that have a schedule.
pub async fn raise_for_schedules(
    connection: &mut Connection,
    users: &[&UserId],
    at: Instant,
) -> Result<Vec<(UserId, RefType)>> {
    let query = sqlx::query(
        "UPDATE timelines SET revised_s = greatest(revised_s + 1, updated_ms / 1000 + 1, $2 / 1000)
         WHERE user_id = ANY($1) AND coalesce(schedule, template) IS NOT NULL RETURNING user_id, ref_type",
    );
    connection.rows(query.bind(users).bind(at)).await
}
