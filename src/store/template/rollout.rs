//! The latest rollout of each template, and how far it has come through the enrolled timelines.

use sqlx::FromRow;

use crate::{
    domain::{Instant, Name, RefType, UserId, access::UserPatterns, timeline::rollout::Rollout},
    error::Result,
    store::{Connection, Postgres},
};

/// How long after its instance has died a batch is taken up by another.
const CLAIM_MS: i64 = 5000;

#[derive(FromRow)]
pub struct RolloutRow {
    pub id: i64,
    pub template: Name,
    pub version: i64,
    /// This and `reason` are JSON, which has a way to write a NUL.
    pub caller: String,
    pub reason: Option<String>,
    /// The patterns of those whom it is confined to.
    pub users: Option<String>,
    /// The id of the last timeline that it has been through. `None` once that is all.
    pub after_timeline: Option<i64>,
    /// The ids of those that it has failed on.
    pub set_aside: Vec<i64>,
}

impl RolloutRow {
    /// Its users, as SQL's LIKE takes them.
    fn like_patterns(&self) -> Vec<String> {
        let for_like = |pattern: String| {
            let literal = pattern.replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_");
            literal.replace('*', "%").replace('?', "_")
        };
        UserPatterns::read(self.users.as_deref().unwrap_or("*")).each().map(for_like).collect()
    }
}

#[derive(FromRow)]
pub struct EnrolledTimeline {
    pub id: i64,
    pub user_id: UserId,
    pub ref_type: RefType,
}

/// `None` if the template has had no rollout.
pub async fn progress(connection: &mut Connection, name: &Name) -> Result<Option<Rollout>> {
    let query = sqlx::query(
        "SELECT id, template, version, caller, reason, users, after_timeline, set_aside FROM rollouts WHERE template = $1",
    );
    let Some(row) = connection.row::<RolloutRow>(query.bind(name)).await? else { return Ok(None) };
    let query = sqlx::query(
        "SELECT count(*) FILTER (WHERE template_version >= $2),
                count(*) FILTER (WHERE template_version < $2 AND (id > $3 OR id = ANY($4))),
                edition_of($1, $2)
         FROM timelines WHERE template = $1 AND user_id LIKE ANY($5)",
    );
    let query = query.bind(name).bind(row.version).bind(row.after_timeline).bind(&row.set_aside);
    let (done, remaining, edition) = connection.one_row(query.bind(row.like_patterns())).await?;
    let users = row.users.map(UserPatterns::from);
    Ok(Some(Rollout { version: row.version, edition, done, remaining, users, dry_run: false }))
}

/// In place of any earlier one of the template.
pub async fn save(connection: &mut Connection, rollout: &RolloutRow) -> Result<()> {
    let query = sqlx::query(
        "INSERT INTO rollouts (template, id, version, caller, reason, after_timeline, users, leased_until_ms)
         VALUES ($1, $2, $3, $4, $5, $6, $7, 0) ON CONFLICT (template) DO UPDATE
         SET id = $2, version = $3, caller = $4, reason = $5, after_timeline = $6, users = $7, set_aside = '{}', leased_until_ms = 0",
    );
    let query =
        query.bind(&rollout.template).bind(rollout.id).bind(rollout.version).bind(&rollout.caller);
    let query = query.bind(&rollout.reason).bind(rollout.after_timeline);
    connection.execute(query.bind(&rollout.users)).await
}

/// The unfinished rollout that has waited longest, if no instance is working on it.
pub async fn claim(postgres: &Postgres) -> Result<Option<RolloutRow>> {
    let query = sqlx::query(
        "UPDATE rollouts SET leased_until_ms = $1 + $2 WHERE template = (
             SELECT template FROM rollouts WHERE (after_timeline IS NOT NULL OR set_aside <> '{}') AND leased_until_ms <= $1
             ORDER BY leased_until_ms LIMIT 1 FOR UPDATE SKIP LOCKED)
         RETURNING id, template, version, caller, reason, users, after_timeline, set_aside",
    );
    postgres.row(query.bind(Instant::now()).bind(CLAIM_MS)).await
}

pub async fn next_timelines(
    postgres: &Postgres,
    rollout: &RolloutRow,
    most: u16,
) -> Result<Vec<EnrolledTimeline>> {
    let query = sqlx::query(
        "SELECT id, user_id, ref_type FROM timelines
         WHERE template = $1 AND id > $2 AND template_version < $3 AND user_id LIKE ANY($5) ORDER BY id LIMIT $4",
    );
    let query = query.bind(&rollout.template).bind(rollout.after_timeline);
    postgres
        .rows(query.bind(rollout.version).bind(i64::from(most)).bind(rollout.like_patterns()))
        .await
}

/// Those of `ids` that are still to be moved.
pub async fn timelines_among(
    postgres: &Postgres,
    rollout: &RolloutRow,
    ids: &[i64],
) -> Result<Vec<EnrolledTimeline>> {
    let query = sqlx::query(
        "SELECT id, user_id, ref_type FROM timelines WHERE id = ANY($2) AND template = $1 AND template_version < $3",
    );
    postgres.rows(query.bind(&rollout.template).bind(ids).bind(rollout.version)).await
}

/// Saves how far it has come, and lets any instance claim it from `next` on.
pub async fn give_back(postgres: &Postgres, rollout: &RolloutRow, next: Instant) -> Result<()> {
    let query = sqlx::query(
        "UPDATE rollouts SET after_timeline = $2, set_aside = $3, leased_until_ms = $4 WHERE id = $1",
    );
    let query = query.bind(rollout.id).bind(rollout.after_timeline).bind(&rollout.set_aside);
    postgres.execute(query.bind(next)).await
}
