//! Walks through the users who were there before a webhook was for them, and has the collector look at
//! each. Its place is kept in the webhook's row, and a batch that is done twice does no harm.

use crate::{
    domain::delivery::passage::Epoch,
    error::{Error, Overload, Result},
    store::{Connection, Postgres, Store, delivery::watermarks},
};

const BATCH: i64 = 2000;

#[derive(Default)]
pub struct ExistingUsers {
    /// The version of a webhook, and the writes in progress that may have begun too early to see it.
    earlier_writes: Option<(i64, Vec<String>)>,
}

impl ExistingUsers {
    /// Takes the next batch, or returns false if it must wait.
    pub async fn wake_next(&mut self, store: &Store, postgres: &Postgres) -> Result<bool> {
        let Some(walk) = watermarks::oldest_walk(postgres).await? else { return Ok(false) };
        let (connection, version) = (&mut postgres.connection().await?, walk.version);
        // Such a write keeps no watermark, and may add a user behind the walk.
        if walk.after.is_empty() && self.has_earlier_writes(connection, version).await? {
            return Ok(false);
        }
        let endpoints = store.endpoints.current(connection).await?;
        let Some(endpoint) = endpoints.0.iter().find(|it| it.webhook.version == version) else {
            return Ok(false);
        };
        let users = watermarks::next_users(connection, &walk, BATCH).await?;
        let in_scope: Vec<_> = users.iter().filter(|user| endpoint.has_been_for(user)).collect();
        let epoch = Epoch::First { version }.number();
        match watermarks::wake(connection, &in_scope, epoch, &walk, users.last()).await {
            Err(Error::Overloaded(Overload::LockTimeout)) => Ok(false),
            woken => woken.map(|()| true),
        }
    }

    async fn has_earlier_writes(
        &mut self,
        connection: &mut Connection,
        version: i64,
    ) -> Result<bool> {
        let mut writes = watermarks::writes_in_progress(connection).await?;
        if let Some((_, earlier)) = self.earlier_writes.take().filter(|it| it.0 == version) {
            writes.retain(|write| earlier.contains(write));
        }
        Ok(!self.earlier_writes.insert((version, writes)).1.is_empty())
    }
}
