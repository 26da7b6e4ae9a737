//! The list of a template's versions, with how many users are on each.

use std::collections::HashMap;

use sqlx::FromRow;

use super::versions;
use crate::{
    domain::{Item, Limit, Name, Page, timeline::template::TemplateEdition, to_json},
    error::Result,
    store::{Postgres, memory::templates::SummaryRow},
};

/// So that no statement runs into its time-out, however many are enrolled.
const TIMELINES_A_BATCH: i64 = 10_000;

#[derive(FromRow)]
struct Count {
    version: i64,
    users: i64,
    last_user: String,
}

/// Newest first, from below the version `before`.
pub async fn page(
    postgres: &Postgres,
    name: &Name,
    (before, limit): (Option<i64>, Limit),
) -> Result<Page> {
    versions::current_number(postgres, name).await?;
    let query = sqlx::query(
        "SELECT document, (SELECT edition_of($1, $2 - 1)) + 1 - row_number() OVER (ORDER BY version DESC) AS edition
         FROM template_versions WHERE name = $1 AND version + 0 < $2 ORDER BY version DESC LIMIT $3",
    );
    let query = query.bind(name).bind(before.unwrap_or(i64::MAX).max(1));
    let rows: Vec<SummaryRow> = postgres.rows(query.bind(i64::from(limit.to_fetch()))).await?;
    let users = users_by_version(postgres, name).await?;
    let item = |row: &SummaryRow| {
        let summary = row.parse()?;
        let (position, users) = (summary.version, users.get(&summary.version).copied());
        let json = to_json(&TemplateEdition { summary, users: users.unwrap_or(0) });
        Ok(Item { position, json })
    };
    Ok(Page::new(rows.iter().map(item).collect::<Result<_>>()?, limit))
}

async fn users_by_version(postgres: &Postgres, name: &Name) -> Result<HashMap<i64, i64>> {
    let (mut users, mut after) = (HashMap::new(), Some(String::new()));
    while let Some(user) = after {
        let query = sqlx::query(include_str!("users_by_version.sql")).bind(name).bind(user);
        let counts: Vec<Count> = postgres.rows(query.bind(TIMELINES_A_BATCH)).await?;
        for count in &counts {
            *users.entry(count.version).or_default() += count.users;
        }
        after = counts.into_iter().map(|count| count.last_user).max();
    }
    Ok(users)
}
