//! Reading Postgres's clock, and saying when the system's is too far from it.

use sqlx::{Executor, FromRow, PgConnection};

use crate::domain::time::real::{REAL_TIME, uptime_us};

pub async fn read_clock(connection: &mut PgConnection) -> sqlx::Result<()> {
    let (was_corrected, asked_us) = (REAL_TIME.is_corrected(), uptime_us());
    let sql = "SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint";
    let (reading_us,) = FromRow::from_row(&connection.fetch_one(sql).await?)?;
    REAL_TIME.note_postgres_reading(asked_us, reading_us);
    match (was_corrected, clock_problem()) {
        (false, Some(problem)) => tracing::warn!("{problem}"),
        (true, None) => tracing::info!("the system's clock agrees with Postgres's again"),
        _ => {}
    }
    Ok(())
}

pub fn clock_problem() -> Option<String> {
    let skew = REAL_TIME.skew();
    let (seconds, side) =
        (skew.abs().as_secs_f64(), if skew.is_negative() { "behind" } else { "ahead of" });
    REAL_TIME.is_corrected().then(|| {
        format!("the system's clock is {seconds:.1} s {side} Postgres's, so this instance goes by Postgres's")
    })
}
