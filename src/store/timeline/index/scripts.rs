//! The index's keys, and the Lua that works on them.

use std::sync::LazyLock;

use redis::Script;

use crate::{
    domain::{EntryId, RefType, Revision, UserId},
    store::{Store, cache::InPlaceUpdate, timeline::entry::NewEntryRow},
};

fn script(own: &str) -> Script {
    Script::new(&[include_str!("shared.lua"), own].concat())
}

pub static READ: LazyLock<Script> = LazyLock::new(|| script(include_str!("read.lua")));
pub static RESERVE: LazyLock<Script> = LazyLock::new(|| script(include_str!("reserve.lua")));
pub static FILL: LazyLock<Script> = LazyLock::new(|| script(include_str!("fill.lua")));
static UPDATE: LazyLock<Script> = LazyLock::new(|| script(include_str!("update.lua")));

/// The sorted set's key, and then the hash's.
pub fn keys(store: &Store, user: &UserId, ref_type: &RefType) -> [String; 2] {
    ["index", "entries"].map(|subject| store.cache.key_name(subject, user, Some(ref_type)))
}

/// Puts `entry` under `id`, or removes that, if the index holds exactly the version that the write `replaces`.
pub fn update(
    store: &Store,
    ref_type: &RefType,
    replaces: i64,
    revision: &Revision,
    id: &EntryId,
    entry: Option<NewEntryRow>,
) -> InPlaceUpdate {
    let mut arguments =
        [replaces, revision.version, revision.at.ms()].map(|it| it.to_string()).to_vec();
    arguments.push(id.to_string());
    if let Some(entry) = entry {
        arguments.extend([entry.score.to_string(), entry.json, entry.length_ms.to_string()]);
    }
    InPlaceUpdate { script: &UPDATE, keys: keys(store, &revision.user, ref_type).into(), arguments }
}
