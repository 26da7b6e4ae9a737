//! Storing and deleting templates.

pub mod dry_run;
pub mod rollout;

use super::{SharedWrite, Writer};
use crate::{
    domain::{Instant, Name, Template, timeline::template::TemplateInput},
    error::{Error, Result},
    store::{
        lock::{Lock, with_lock},
        shared_keys::{self, KeyOwner},
        template::versions,
    },
};

pub async fn put(
    writer: &Writer,
    request: SharedWrite,
    name: &Name,
    input: TemplateInput,
) -> Result<Template> {
    with_lock(&writer.store.postgres, Lock::Template(name), async |connection, version| {
        let current = versions::lock_for_change(connection, name).await?;
        request.precondition.check(current.as_ref().map_or(0, |it| it.version))?;
        let template = input.resolve(name.clone(), version, Instant::now())?;
        match current.filter(|it| it.has_same_content(&template)) {
            Some(current) => Ok(current),
            None => versions::save(connection, &template).await.map(|()| template),
        }
    })
    .await
}

pub async fn delete(writer: &Writer, request: SharedWrite, name: &Name) -> Result<()> {
    with_lock(&writer.store.postgres, Lock::Template(name), async |connection, _| {
        let current = versions::lock_for_change(connection, name).await?;
        request.precondition.check(current.map_or(0, |it| it.version))?;
        if versions::has_enrolled(connection, name).await? {
            return Err(Error::Conflict(format!(
                "users are enrolled on `{name}`; delete their timelines, or take them off it, first"
            )));
        }
        shared_keys::delete_all(connection, KeyOwner::Template(name)).await?;
        versions::delete(connection, name).await
    })
    .await
}
