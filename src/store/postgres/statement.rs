//! Helpers for writing statements.

use sqlx::{FromRow, postgres::PgRow};

pub type Statement<'q> = sqlx::query::Query<'q, sqlx::Postgres, sqlx::postgres::PgArguments>;

/// What a row can be read as: a struct by the names of its columns, or a tuple of one for a lone value.
pub trait Row: for<'r> FromRow<'r, PgRow> {}

impl<T: for<'r> FromRow<'r, PgRow>> Row for T {}

/// Sorts after every id that starts with `prefix`, which lets an index end a scan for them.
pub fn past_prefix(prefix: &str) -> String {
    /// Of four bytes each, and so longer than any id.
    const CHARACTERS: usize = 65;
    format!("{prefix}{}", String::from(char::MAX).repeat(CHARACTERS))
}

/// One field of each item, as an array for `unnest`.
pub fn column<'a, T, F>(items: &'a [T], field: impl Fn(&'a T) -> F) -> Vec<F> {
    items.iter().map(field).collect()
}
