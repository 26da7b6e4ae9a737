//! Loading documents from Postgres. Small ones that are wanted at the same moment come in one
//! SELECT, which is always sent after each of its requests asked.

use std::sync::Arc;

use tokio::sync::{Semaphore, mpsc, oneshot};

use super::keys::{Key, Subject};
use crate::{
    domain::UserId,
    error::{Error, Result},
    store::{Document, Postgres, column},
};

/// Few, so that batches form; more than one, so that a slow batch does not hold up the rest.
const BATCHES_AT_ONCE: usize = 3;
const BATCH_SIZE: usize = 1024;

pub struct Loader {
    postgres: Postgres,
    /// Bounded by the number of requests admitted.
    queue: mpsc::UnboundedSender<Wanted>,
    wanted: tokio::sync::Mutex<mpsc::UnboundedReceiver<Wanted>>,
}

struct Wanted {
    subject: &'static Subject,
    user: UserId,
    reply: oneshot::Sender<Result<Document>>,
}

impl Loader {
    pub fn new(postgres: Postgres) -> Self {
        let (queue, wanted) = mpsc::unbounded_channel();
        Self { postgres, queue, wanted: wanted.into() }
    }

    pub async fn load(&self, Key { subject, user, ref_type, .. }: &Key) -> Result<Document> {
        if ref_type.is_some() {
            let found =
                (subject.select)(&self.postgres, std::slice::from_ref(user), ref_type.as_ref());
            return Ok(found.await?.remove(user).unwrap_or_default());
        }
        let (reply, document) = oneshot::channel();
        let _ = self.queue.send(Wanted { subject, user: user.clone(), reply });
        document.await.map_err(|_| Error::Internal("a batch of reads was dropped".into()))?
    }

    pub async fn load_forever(self: Arc<Self>) {
        let mut queue = self.wanted.lock().await;
        let permits = Arc::new(Semaphore::new(BATCHES_AT_ONCE));
        while let Ok(permit) = permits.clone().acquire_owned().await {
            let (postgres, mut batch) = (self.postgres.clone(), Vec::new());
            queue.recv_many(&mut batch, BATCH_SIZE).await;
            tokio::spawn(async move {
                load_batch(&postgres, batch).await;
                drop(permit);
            });
        }
    }
}

async fn load_batch(postgres: &Postgres, mut batch: Vec<Wanted>) {
    while let Some(subject) = batch.first().map(|wanted| wanted.subject) {
        let alike: Vec<_> = batch.extract_if(.., |it| it.subject.name == subject.name).collect();
        let found = (subject.select)(postgres, &column(&alike, |it| it.user.clone()), None).await;
        for Wanted { user, reply, .. } in alike {
            let document =
                found.as_ref().map(|found| found.get(&user).cloned().unwrap_or_default());
            // The request may have gone away.
            let _ = reply.send(document.map_err(Error::clone));
        }
    }
}
