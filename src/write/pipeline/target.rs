//! What a write is to, which says whom it locks and which cached copies it makes stale.

use strum::IntoStaticStr;

use super::change::Effect;
use crate::{
    domain::{EntryId, Name, RefType, UserId},
    store::{
        Store,
        cache::{Invalidation, Refresh},
        clock::offset,
        context,
        timeline::{catalog, index, whole},
    },
};

#[derive(Clone, Copy, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Target<'a> {
    Context,
    Timeline(&'a RefType),
    /// All of a timeline but its entries.
    Head(&'a RefType),
    Entry(&'a RefType, &'a EntryId),
    /// The user's clock, and so that of anyone who shares it.
    Clock,
    /// All of the user, their clock included.
    User,
    /// The same, where anyone who shares their clock is left alone.
    Erasure,
    /// Who is on the clock `name`, which is to be `wanted`.
    SharedClock {
        name: &'a Name,
        wanted: &'a [UserId],
    },
}

impl Target<'_> {
    /// Those that are invalidated even if the write changes nothing.
    pub fn stale_keys(self, store: &Store, user: &UserId) -> Invalidation {
        let keys = match self {
            Self::Context => vec![context::key(store, user).name],
            Self::Timeline(ref_type) | Self::Head(ref_type) | Self::Entry(ref_type, _) => {
                timeline_keys(store, user, ref_type).into()
            }
            Self::Clock => vec![offset::key(store, user).name],
            Self::User | Self::Erasure => {
                [context::key, offset::key, catalog::key].map(|key| key(store, user).name).into()
            }
            Self::SharedClock { .. } => Vec::new(),
        };
        Invalidation { keys: keys.into_iter().collect(), ..Invalidation::default() }
    }

    /// Adds what only the change could know.
    pub fn add_stale_keys(
        self,
        store: &Store,
        user: &UserId,
        effect: Effect,
        stale: &mut Invalidation,
    ) {
        match (self, effect) {
            (_, Effect::ChangedContext { is_stored: true, .. }) => {
                stale.refresh = Some(Refresh::Overwrite(context::key(store, user)));
            }
            (
                Self::Timeline(ref_type) | Self::Head(ref_type),
                Effect::Stored | Effect::Imported { .. },
            ) => {
                stale.refresh = Some(Refresh::Overwrite(whole::key(store, user, ref_type)));
            }
            (Self::Clock, Effect::MovedClocks(moves, _)) if moves[0].after.offset.version > 0 => {
                stale.refresh = Some(Refresh::Overwrite(offset::key(store, user)));
            }
            (_, Effect::EditedEntry { update, .. }) => {
                stale.refresh = Some(Refresh::InPlace(update));
            }
            (Self::Timeline(_), Effect::Edited) => stale.has_deleted = true,
            (_, Effect::ReplacedUser { timelines, .. } | Effect::ErasedUser { timelines }) => {
                stale.has_deleted = true;
                stale.keys.extend(timelines.iter().flat_map(|it| timeline_keys(store, user, it)));
            }
            _ => {}
        }
    }
}

fn timeline_keys(store: &Store, user: &UserId, ref_type: &RefType) -> [String; 4] {
    let [by_time, by_id] = index::keys(store, user, ref_type);
    [whole::key(store, user, ref_type).name, by_time, by_id, catalog::key(store, user).name]
}
