//! Storing and deleting templates.

pub mod copies;
pub mod dry_run;
pub mod rollout;

use super::{SharedWrite, Writer};
use crate::{
    domain::{Name, Template, timeline::template::TemplateInput},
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
    with_lock(&writer.store.postgres, Lock::Template(name), async |connection, _| {
        let current = versions::lock_for_change(connection, name).await?;
        request.precondition.check(current.as_ref().map_or(0, |it| it.version))?;
        let content = input.resolve()?;
        match current.filter(|it| it.has_content(&content)) {
            Some(current) => Ok(current),
            None => versions::add(connection, name, content).await,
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
