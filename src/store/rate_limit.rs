//! Sliding-window rate limits, which all instances share through Redis. Without it, each keeps its own.

use std::{
    sync::LazyLock,
    time::{Duration, Instant},
};

use redis::Script;

use super::{Store, memory::recent_requests::WINDOW};
use crate::domain::{UserId, short_digest};

static ADMIT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("rate_limit.lua")));

/// Counts a request, or says how long until one is allowed.
pub async fn throttle(
    store: &Store,
    kind: &str,
    caller: &str,
    user: Option<&UserId>,
    per_minute: u32,
) -> Option<Duration> {
    // Hashed, so that no id stays behind in Redis when its user is erased.
    let pair = short_digest(&format!("{}\n{caller}", user.map_or("", UserId::as_str)));
    let key = format!("{}rate:{kind}:{pair}", store.cache.key_prefix());
    if let Err(wait) = store.recent_requests.admit(&key, per_minute, Instant::now()) {
        return Some(wait);
    }
    let mut admit = ADMIT.key(&key);
    admit.arg(per_minute).arg(WINDOW.as_secs() * 1000);
    let wait_ms = store.cache.link()?.run::<u64>(&admit).await.ok().filter(|ms| *ms > 0)?;
    store.recent_requests.take_back(&key);
    Some(Duration::from_millis(wait_ms))
}
