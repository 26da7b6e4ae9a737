//! What a subject's change hands back to the pipeline.

use std::collections::HashSet;

use serde_json::value::RawValue;

use crate::{
    domain::{ClockMove, EntryId, Instant, Passing, RefType, UserId, advance::Advanced, to_json},
    error::Result,
    store::{Document, cache::InPlaceUpdate},
};

pub struct Change {
    pub effect: Effect,
    /// For the history of the request's user, in place of what a move of their clock would add.
    pub record: Option<Record>,
    pub reply: Reply,
}

impl Change {
    pub fn new(effect: Effect, record: Option<Record>, reply: Document) -> Self {
        Self { effect, record, reply: Reply::Ready(reply) }
    }

    /// With no body in its reply.
    pub fn edited(record: Option<Record>) -> Self {
        Self::new(Effect::Edited, record, Document::default())
    }

    pub fn nothing(reply: Document) -> Self {
        Self::new(Effect::Nothing, None, reply)
    }
}

pub enum Effect {
    Nothing,
    /// `moves_schedules` if their occurrences may now be at other instants.
    ChangedContext {
        is_stored: bool,
        moves_schedules: bool,
    },
    /// The timeline was stored, and its cached copy is to be overwritten.
    Stored,
    /// The same from a calendar file, which has the entries `cancelled` as such.
    Imported {
        cancelled: HashSet<EntryId>,
    },
    /// The timeline was changed or deleted, and its cached copies are to be deleted.
    Edited,
    /// One entry was changed, as it can be in the timeline's index.
    EditedEntry {
        update: InPlaceUpdate,
        /// It has no occurrence before this.
        earliest: Instant,
    },
    /// These clocks are to move. The change has saved nothing of that.
    MovedClocks(Vec<ClockMove>, Passing),
    /// `timelines` are those that were deleted or added.
    ReplacedUser {
        moves: Vec<ClockMove>,
        timelines: Vec<RefType>,
    },
    ErasedUser {
        timelines: Vec<RefType>,
    },
}

impl Effect {
    pub fn moves(&self) -> &[ClockMove] {
        match self {
            Self::MovedClocks(moves, _) | Self::ReplacedUser { moves, .. } => moves,
            _ => &[],
        }
    }

    /// Those whose schedules it has moved by changing their wall clock. `user` is the request's.
    pub fn rescheduled<'a>(&'a self, user: &'a UserId) -> Vec<&'a UserId> {
        if let Self::ChangedContext { moves_schedules: true, .. } = self {
            return vec![user];
        }
        let moved =
            self.moves().iter().filter(|it| it.before.wall_clock() != it.after.wall_clock());
        moved.map(|it| it.before.user()).collect()
    }

    /// False if it is known to have put no occurrence at or before the `reading` of its user's clock.
    pub fn may_have_reached(&self, reading: Instant) -> bool {
        !matches!(self, Self::EditedEntry { earliest, .. } if reading < *earliest)
    }

    pub fn passing(&self) -> Passing {
        match self {
            Self::MovedClocks(_, passing) => *passing,
            Self::ReplacedUser { .. } => Passing::Jump,
            _ => Passing::Edit,
        }
    }

    /// Whether a stepping advance is waiting for the deliveries.
    pub fn is_awaited(&self) -> bool {
        self.passing() == Passing::Step
            && self.moves().iter().any(|it| it.after.offset.stepping.is_some())
    }
}

/// What the history shows of a change.
pub struct Record {
    pub resource: String,
    pub action: &'static str,
    pub before: Option<Box<RawValue>>,
    pub after: Option<Box<RawValue>>,
}

impl Record {
    /// `before` and `after` are JSON.
    pub fn new(
        resource: &str,
        action: &'static str,
        before: Option<&str>,
        after: Option<&str>,
    ) -> Result<Self> {
        let [before, after] =
            [before, after].map(|json| json.map(serde_json::from_str).transpose());
        Ok(Self { resource: resource.to_owned(), action, before: before?, after: after? })
    }
}

pub enum Reply {
    Ready(Document),
    /// It is to say how many deliveries were caused: by this write, and by `earlier` ones of its request.
    Advanced {
        advanced: Box<Advanced>,
        earlier: usize,
    },
    /// The request goes on in another write, or has failed.
    NotYet,
}

impl Reply {
    pub fn into_document(self, caused: Option<usize>) -> Option<Document> {
        match self {
            Self::Ready(document) => Some(document),
            Self::Advanced { mut advanced, earlier } => {
                advanced.deliveries = caused.map(|count| count + earlier);
                Some(Document::new(advanced.offset.version, to_json(&advanced)))
            }
            Self::NotYet => None,
        }
    }
}
