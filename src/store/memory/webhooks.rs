//! This instance's copy of the webhooks. Whoever uses it first checks it against their versions in
//! Postgres, so it is never stale.

use std::sync::Arc;

use parking_lot::RwLock;
use sqlx::FromRow;

use crate::{
    domain::{Endpoint, Name, UserId, Webhook},
    error::{Error, Result},
    store::{Connection, postgres::Monitor},
};

/// In the order of their versions.
#[derive(Default)]
pub struct Endpoints(pub Vec<Arc<Endpoint>>);

impl Endpoints {
    /// Those that are, or once were, for `user`.
    pub fn of(&self, user: &UserId) -> Vec<Arc<Endpoint>> {
        self.0.iter().filter(|it| it.has_been_for(user)).cloned().collect()
    }

    pub fn with_id(&self, id: i64) -> Option<&Arc<Endpoint>> {
        self.0.iter().find(|it| it.id == id)
    }

    pub fn named(&self, name: &Name) -> Option<Arc<Endpoint>> {
        self.0.iter().find(|it| it.webhook.name == *name).cloned()
    }
}

#[derive(FromRow)]
struct WebhookRow {
    id: i64,
    document: String,
    private: String,
}

impl WebhookRow {
    /// A refusal does not repeat the text, which holds secrets.
    fn parse(self) -> Result<Arc<Endpoint>> {
        let unreadable = || Error::Internal("a webhook's URL or secrets cannot be read".into());
        let webhook: Webhook = serde_json::from_str(&self.document)?;
        let url = webhook.url.parse().map_err(|_| unreadable())?;
        let private = serde_json::from_str(&self.private).map_err(|_| unreadable())?;
        Ok(Arc::new(Endpoint { id: self.id, url, webhook, private }))
    }
}

pub struct KnownEndpoints {
    /// With the monitor's generation in which they were read.
    known: RwLock<(Arc<Endpoints>, u64)>,
    monitor: Arc<Monitor>,
}

impl KnownEndpoints {
    pub fn new(monitor: Arc<Monitor>) -> Self {
        Self { known: RwLock::default(), monitor }
    }

    pub fn last_seen(&self) -> Arc<Endpoints> {
        self.known.read().0.clone()
    }

    /// `None` unless they are those of `versions`.
    pub fn in_memory(&self, versions: &[i64]) -> Option<Arc<Endpoints>> {
        let (known, generation) = &*self.known.read();
        let is_current = *generation == self.monitor.generation()
            && known.0.iter().map(|it| &it.webhook.version).eq(versions);
        is_current.then(|| known.clone())
    }

    pub async fn current(&self, connection: &mut Connection) -> Result<Arc<Endpoints>> {
        let query = sqlx::query("SELECT version FROM webhooks ORDER BY version");
        let versions = connection.values(query).await?;
        self.as_of(connection, &versions).await
    }

    /// `versions` are those of all webhooks, in order, and have just been read.
    pub async fn as_of(
        &self,
        connection: &mut Connection,
        versions: &[i64],
    ) -> Result<Arc<Endpoints>> {
        if let Some(known) = self.in_memory(versions) {
            return Ok(known);
        }
        let generation = self.monitor.generation();
        let query =
            sqlx::query("SELECT id, document, notes AS private FROM webhooks ORDER BY version");
        let all = connection.rows(query).await?.into_iter().map(WebhookRow::parse);
        let loaded = Arc::new(Endpoints(all.collect::<Result<_>>()?));
        *self.known.write() = (loaded.clone(), generation);
        Ok(loaded)
    }
}
