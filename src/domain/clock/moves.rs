//! What a write does to each clock that it moves: the user's own, and those of anyone who shares it.

use super::{now::UserTime, offset::Offset};
use crate::domain::{Name, Revision, UserId, quoted};

/// What the history calls a move.
#[derive(Clone, Copy, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum MoveKind {
    Set,
    Adjust,
    Advance,
    Touch,
    Reset,
    Join,
    Leave,
}

/// One user's time before and after a write.
pub struct ClockMove {
    pub before: UserTime,
    /// Its offset has version 0 if none is to be stored.
    pub after: UserTime,
    /// What the history shows: its kind, and the clock that it starts from.
    pub shown: Option<(MoveKind, Offset)>,
}

impl ClockMove {
    /// Gives each of `members` the clock `to`. `shown` is as in the field, for all of them.
    pub fn of_all(
        members: &[UserTime],
        to: &Offset,
        shown: Option<(MoveKind, &Offset)>,
    ) -> Vec<Self> {
        let of_member = |before: &UserTime| Self {
            after: before.with_clock(to.for_user(before.user())),
            shown: shown.map(|(action, from)| (action, from.for_user(before.user()))),
            before: before.clone(),
        };
        members.iter().map(of_member).collect()
    }

    /// Changes who is on the clock `name` from `members` to `wanted`. `everyone` has the times of
    /// both, and those who join take the clock of the first. A refusal says who is on another clock.
    pub fn of_regrouping(
        name: &Name,
        members: &[UserId],
        wanted: &[UserId],
        everyone: &[UserTime],
        revision: &Revision,
    ) -> Result<Vec<Self>, String> {
        let mut moves = Vec::new();
        for before in everyone {
            let (user, first) = (before.user(), everyone[0].offset.for_user(before.user()));
            let (action, offset, clock) = match (members.contains(user), &before.offset.clock) {
                (true, _) if wanted.contains(user) => continue,
                (true, _) => {
                    (MoveKind::Leave, before.offset.clone().at_own_rate(revision.at), None)
                }
                (false, Some(other)) => {
                    let user = quoted(user.as_str());
                    return Err(format!(
                        "{user} is on the clock `{other}`; take them off it first"
                    ));
                }
                // A stepping advance of one user's own clock does not carry over to a shared one.
                (false, None) if members.is_empty() => {
                    (MoveKind::Join, first.at_own_rate(revision.at), Some(name.clone()))
                }
                (false, None) => (MoveKind::Join, first, Some(name.clone())),
            };
            let offset = Offset { clock, ..offset.anchored(revision.at) }.copied(revision);
            let (after, shown) = (before.with_clock(offset), Some((action, before.offset.clone())));
            moves.push(Self { before: before.clone(), after, shown });
        }
        Ok(moves)
    }
}
