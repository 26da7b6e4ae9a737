//! This instance's copy of the webhooks. Whoever uses it first checks it against their versions in
//! Postgres, so it is never stale.

use std::sync::{Arc, PoisonError, RwLock};

use sqlx::Row;

use crate::{
    domain::{
        Name, UserId,
        delivery::webhook::{Endpoint, Webhook},
    },
    store::{
        error::{Error, Result},
        postgres::pool::Connection,
    },
};

/// Text that changes whenever any webhook does.
pub const SELECT_VERSIONS: &str =
    "SELECT coalesce(string_agg(version::text, ',' ORDER BY version), '') FROM webhooks";

#[derive(Default)]
pub struct Endpoints {
    pub versions: String,
    pub all: Vec<Arc<Endpoint>>,
}

impl Endpoints {
    /// Those that are, or once were, for `user`.
    pub fn of(&self, user: &UserId) -> Vec<Arc<Endpoint>> {
        self.all.iter().filter(|it| it.has_been_for(user)).cloned().collect()
    }

    pub fn named(&self, name: &Name) -> Option<Arc<Endpoint>> {
        self.all.iter().find(|it| it.webhook.name == *name).cloned()
    }
}

#[derive(Default)]
pub struct KnownEndpoints(RwLock<Arc<Endpoints>>);

impl KnownEndpoints {
    pub fn last_seen(&self) -> Arc<Endpoints> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub async fn current(&self, connection: &mut Connection<'_>) -> Result<Arc<Endpoints>> {
        let row = connection.one_row(sqlx::query(SELECT_VERSIONS)).await?;
        self.as_of(connection, row.try_get(0)?).await
    }

    /// `versions` is what [`SELECT_VERSIONS`] has just given.
    pub async fn as_of(
        &self,
        connection: &mut Connection<'_>,
        versions: &str,
    ) -> Result<Arc<Endpoints>> {
        let known = self.last_seen();
        if known.versions == versions {
            return Ok(known);
        }
        let mut all = Vec::new();
        for row in connection
            .rows(sqlx::query("SELECT id, document, notes FROM webhooks ORDER BY version"))
            .await?
        {
            let webhook: Webhook = serde_json::from_str(row.try_get(1)?)?;
            let url = webhook
                .url
                .parse()
                .map_err(|_| Error::Internal("a stored URL cannot be read".into()))?;
            let private = serde_json::from_str(row.try_get(2)?)
                .map_err(|_| Error::Internal("a webhook's notes cannot be read".into()))?;
            all.push(Arc::new(Endpoint { id: row.try_get(0)?, url, webhook, private }));
        }
        let versions: Vec<_> = all.iter().map(|it| it.webhook.version.to_string()).collect();
        let loaded = Arc::new(Endpoints { versions: versions.join(","), all });
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = loaded.clone();
        Ok(loaded)
    }
}
