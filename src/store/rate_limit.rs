//! Sliding-window rate limits, which all instances share through Redis.

use std::{sync::LazyLock, time::Duration};

use redis::Script;

use super::cache::Cache;
use crate::domain::{UserId, short_digest};

static ADMIT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("rate_limit.lua")));

const WINDOW_MS: u32 = 60_000;

/// Counts a request, or says how long until one is allowed. Without Redis, all are allowed.
pub async fn throttle(
    cache: &Cache,
    kind: &str,
    caller: &str,
    user: Option<&UserId>,
    per_minute: u32,
) -> Option<Duration> {
    let link = cache.link()?;
    // Hashed, so that no id stays behind in Redis when its user is erased.
    let pair = short_digest(&format!("{}\n{caller}", user.map_or("", UserId::as_str)));
    let key = format!("{}rate:{kind}:{pair}", cache.key_prefix());
    let wait_ms: u64 = link.run(ADMIT.key(key).arg(per_minute).arg(WINDOW_MS)).await.ok()?;
    (wait_ms > 0).then(|| Duration::from_millis(wait_ms))
}
