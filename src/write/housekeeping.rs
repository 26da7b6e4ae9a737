//! Clears old rows away once a minute.

use std::{sync::Arc, time::Duration};

use tokio::time::sleep;

use crate::store::{Store, housekeeping::delete_old_rows};

pub async fn clear_forever(store: Arc<Store>, history_days: u16) {
    let postgres = store.postgres.background_pool();
    loop {
        if let Err(error) = delete_old_rows(&postgres, history_days).await {
            tracing::warn!(%error, "could not clear old rows; trying again in a minute");
        }
        sleep(Duration::from_mins(1)).await;
    }
}
