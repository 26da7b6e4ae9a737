//! Which versions of a template a timeline is to follow, and the ids that its schedule then takes.

use std::collections::HashSet;

use crate::{
    domain::{
        EntryId, Invalid, Name, TemplateVersion, TimelineHead,
        timeline::input::{Enrolment, ItemIds},
    },
    error::{Error, Result},
    store::{
        template::versions,
        timeline::{entry, head},
    },
    write::Transaction,
};

/// The versions of templates that a write may name, besides each template's current one. A timeline
/// shows the items of its versions, so naming one is as good as reading it.
pub enum NameableVersions {
    All,
    Only(HashSet<i64>),
}

impl NameableVersions {
    /// A caller who may not read templates has those that the user is on now.
    pub async fn of_caller(tx: &mut Transaction) -> Result<Self> {
        if tx.request.caller.reaches_all_users() {
            return Ok(Self::All);
        }
        let versions = head::template_versions(&mut tx.connection, &tx.request.user).await?;
        Ok(Self::Only(versions.into_iter().map(|it| it.version).collect()))
    }

    fn check(&self, versions: &[TemplateVersion], current: i64) -> Result<()> {
        let Self::Only(own) = self else { return Ok(()) };
        if versions.iter().all(|it| it.version == current || own.contains(&it.version)) {
            return Ok(());
        }
        Err(Error::Forbidden(
            "`templateVersions` may name only the current version or one that this user has; \
             any other needs a token with the scope `time:all-users`"
                .into(),
        ))
    }
}

/// A timeline that is on the template already keeps its versions, and any other starts on the current one.
pub async fn enrolment(
    tx: &mut Transaction,
    current: &TimelineHead,
    template: Option<Name>,
) -> Result<Option<Enrolment>> {
    let is_kept = current.template == template;
    let versions = if is_kept { current.template_versions.clone() } else { Vec::new() };
    enrolment_on(tx, template, versions, &NameableVersions::All).await
}

/// On `versions`, or on the current version if that is empty.
pub async fn enrolment_on(
    tx: &mut Transaction,
    template: Option<Name>,
    mut versions: Vec<TemplateVersion>,
    nameable: &NameableVersions,
) -> Result<Option<Enrolment>> {
    let Some(name) = template else { return Ok(None) };
    let version = versions::lock_for_enrolment(&mut tx.connection, &name).await?;
    let version = version
        .ok_or_else(|| Invalid::field("template", versions::not_found(&name).to_string()))?;
    nameable.check(&versions, version)?;
    if versions.is_empty() {
        versions.push(TemplateVersion::from_day_one(version));
    }
    let mut templates = tx.store.templates.load(&mut tx.connection, &versions).await?;
    templates.retain(|template| template.name == name);
    let latest =
        templates.last().filter(|_| templates.len() == versions.len()).ok_or_else(|| {
            let message = format!(
                "`{name}` lacks one of them; leave them out to start on its current version, \
                 or bring a user from another deployment with `timemachine copy-user`"
            );
            Invalid::field("templateVersions", message)
        })?;
    let versions =
        templates.iter().zip(versions).map(|(it, given)| it.followed_from(given.from_day));
    Ok(Some(Enrolment { versions: versions.collect(), latest: latest.clone() }))
}

/// The ids of the timeline's own items, and of those in any version of the template that it follows.
pub async fn ids_in(tx: &mut Transaction, head: &TimelineHead) -> Result<HashSet<EntryId>> {
    let templates = tx.store.templates.load(&mut tx.connection, &head.template_versions).await?;
    let items = templates.iter().flat_map(|template| &template.schedule).chain(&head.schedule);
    Ok(items.map(|item| item.id.clone()).collect())
}

/// For a write that changes the timeline's head from `old` to `new`.
pub async fn item_ids(
    tx: &mut Transaction,
    old: &TimelineHead,
    new: &TimelineHead,
) -> Result<ItemIds> {
    if !new.has_schedule() {
        return Ok(ItemIds::default());
    }
    let (before, after) = (ids_in(tx, old).await?, ids_in(tx, new).await?);
    let ids = Vec::from_iter(&after);
    let stored_entries =
        entry::stored_among(&mut tx.connection, &new.user_id, &new.ref_type, &ids).await?;
    Ok(ItemIds { before, after, stored_entries })
}
