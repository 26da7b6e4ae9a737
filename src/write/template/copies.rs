//! Gives a template the versions that a user from another deployment is on.

use crate::{
    domain::{
        Name,
        timeline::template::{Copies, CopiesInput},
    },
    error::Result,
    shares::off_thread,
    store::{
        lock::{Lock, with_lock},
        template::versions,
    },
    write::{SharedWrite, Writer},
};

/// A timeline's versions must rise, so each is looked for only after the one before it. Whatever is added,
/// new users go on getting the same content as before.
pub async fn put(
    writer: &Writer,
    request: SharedWrite,
    name: &Name,
    input: CopiesInput,
) -> Result<Copies> {
    let wanted = off_thread(move || input.resolve()).await??;
    with_lock(&writer.store.postgres, Lock::Template(name), async |connection, _| {
        let current = versions::lock_for_change(connection, name).await?;
        request.precondition.check(current.as_ref().map_or(0, |it| it.version))?;
        let (mut copies, mut last) = (Vec::new(), 0);
        for content in wanted {
            let copy = match versions::first_with(connection, name, &content, last).await? {
                Some(stored) => stored,
                None => versions::add(connection, name, content).await?.into_summary(),
            };
            last = copy.version;
            copies.push(copy);
        }
        if let Some(current) = current.filter(|it| it.version < last) {
            let content = current.into_content();
            if versions::first_with(connection, name, &content, last - 1).await?.is_none() {
                versions::add(connection, name, content).await?;
            }
        }
        Ok(Copies { versions: copies })
    })
    .await
}
