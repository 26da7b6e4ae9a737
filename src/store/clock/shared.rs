//! The rows of shared clocks, which say who is on each.

use crate::{
    domain::{Instant, Item, Limit, Name, Page, UserId, clock::shared::SharedClock, to_json},
    error::Result,
    store::{Connection, Postgres},
};

pub async fn read(connection: &mut Connection, name: &Name) -> Result<Option<SharedClock>> {
    let sql =
        "SELECT name, user_ids, version, updated_ms AS updated_at FROM clocks WHERE name = $1";
    connection.row(sqlx::query(sql).bind(name)).await
}

pub async fn members(connection: &mut Connection, name: &Name) -> Result<Vec<UserId>> {
    Ok(read(connection, name).await?.map(|clock| clock.user_ids).unwrap_or_default())
}

pub async fn list(postgres: &Postgres, after: Option<Name>, limit: Limit) -> Result<Page> {
    let query = sqlx::query(
        "SELECT name, user_ids, version, updated_ms AS updated_at FROM clocks
         WHERE name > $1 ORDER BY name LIMIT $2",
    );
    let query =
        query.bind(after.as_ref().map_or("", Name::as_str)).bind(i64::from(limit.to_fetch()));
    let item = |clock: SharedClock| Item { json: to_json(&clock), position: clock.name };
    Ok(Page::new(postgres.rows(query).await?.into_iter().map(item).collect(), limit))
}

pub async fn save(connection: &mut Connection, clock: &SharedClock) -> Result<()> {
    let query = sqlx::query(
        "INSERT INTO clocks (name, user_ids, version, updated_ms) VALUES ($1, $2, $3, $4)
         ON CONFLICT (name) DO UPDATE SET user_ids = $2, version = $3, updated_ms = $4",
    );
    let query = query.bind(&clock.name).bind(&clock.user_ids).bind(clock.version);
    connection.execute(query.bind(clock.updated_at)).await
}

pub async fn delete(connection: &mut Connection, name: &Name) -> Result<()> {
    connection.execute(sqlx::query("DELETE FROM clocks WHERE name = $1").bind(name)).await
}

/// Takes the user off any clock that their offset names. A clock goes with its last member.
pub async fn remove_member(connection: &mut Connection, user: &UserId, now: Instant) -> Result<()> {
    let query = sqlx::query(
        "UPDATE clocks SET user_ids = array_remove(user_ids, $1), version = nextval('versions'), updated_ms = $2
         WHERE name = (SELECT clock FROM offsets WHERE user_id = $1)
         RETURNING name, user_ids, version, updated_ms AS updated_at",
    );
    match connection.row::<SharedClock>(query.bind(user).bind(now)).await? {
        Some(clock) if clock.user_ids.is_empty() => delete(connection, &clock.name).await,
        _ => Ok(()),
    }
}
