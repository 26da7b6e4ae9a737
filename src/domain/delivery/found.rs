//! The occurrences that a passage has reached: the earliest, as many as its allowance has room for.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{
    allowance::Allowance,
    occurrence::{MAX_LISTED, Occurrence},
    passage::Passage,
    webhook::Endpoint,
};
use crate::domain::{EntryId, Instant, Position, RefType, UserId};

pub struct Found {
    user: UserId,
    endpoints: Vec<Arc<Endpoint>>,
    since: Instant,
    room: Allowance,
    items: BTreeMap<Position, Occurrence>,
    rows: usize,
    bytes: usize,
    /// The first that there was no room for. None after it is kept.
    cut: Option<Position>,
    /// The same for each timeline that has any.
    pub left_out: BTreeMap<RefType, Position>,
    /// The first occurrence after the passage. See [`Self::knows_next`].
    pub next: Option<Instant>,
    /// For each timeline that cannot all be worked out: the first series that cannot, and from when.
    pub unlistable: BTreeMap<RefType, (Option<EntryId>, Instant)>,
    /// The timelines that the allowance had too few steps for. A long look can work them out.
    pub unfinished: BTreeSet<RefType>,
    pub steps: u64,
    pub has_timelines: bool,
}

impl Found {
    pub fn new(passage: &Passage, room: Allowance) -> Self {
        Self {
            user: passage.time.user().clone(),
            endpoints: passage.endpoints.clone(),
            since: passage.start,
            room,
            items: BTreeMap::new(),
            rows: 0,
            bytes: 0,
            cut: None,
            left_out: BTreeMap::new(),
            next: None,
            unlistable: BTreeMap::new(),
            unfinished: BTreeSet::new(),
            steps: 0,
            has_timelines: false,
        }
    }

    /// How many deliveries an occurrence of the timeline can make.
    pub fn webhooks_for(&self, ref_type: &RefType) -> usize {
        self.endpoints.iter().filter(|it| it.covers(&self.user, ref_type, self.since)).count()
    }

    /// How many of the timeline's occurrences are sure to overfill it.
    pub fn too_many(&self, ref_type: &RefType) -> usize {
        (self.room.rows / self.webhooks_for(ref_type).max(1)).clamp(1, MAX_LISTED) + 1
    }

    /// Adds what `make` gives, in place of later ones if need be. Returns whether it was kept.
    pub fn add(
        &mut self,
        ref_type: &RefType,
        position: Position,
        make: impl FnOnce() -> Occurrence,
    ) -> bool {
        let position = Position { ref_type: Some(ref_type.clone()), ..position };
        if self.is_cut_by(&position) {
            self.leave_out(ref_type.clone(), position);
            return false;
        }
        let webhooks = self.webhooks_for(ref_type);
        if webhooks > 0 && !self.items.contains_key(&position) {
            let occurrence = make();
            self.rows += webhooks;
            self.bytes += webhooks * occurrence.json.len();
            self.items.insert(position.clone(), occurrence);
        }
        while self.is_overfull()
            && let Some((last, Occurrence { subject, json, .. })) = self.items.pop_last()
        {
            let webhooks = self.webhooks_for(&subject.ref_type);
            self.rows -= webhooks;
            self.bytes -= webhooks * json.len();
            self.cut = Some(last.clone());
            self.leave_out(subject.ref_type, last);
        }
        !self.is_cut_by(&position)
    }

    /// One always fits, so that every turn gets somewhere.
    fn is_overfull(&self) -> bool {
        let count = self.items.len();
        count > MAX_LISTED
            || count > 1 && (self.rows > self.room.rows || self.bytes > self.room.bytes)
    }

    fn is_cut_by(&self, position: &Position) -> bool {
        self.cut.as_ref().is_some_and(|cut| cut <= position)
    }

    fn leave_out(&mut self, ref_type: RefType, position: Position) {
        if self.left_out.get(&ref_type).is_none_or(|first| position < *first) {
            self.left_out.insert(ref_type, position);
        }
    }

    /// The first occurrence that there was no room for.
    pub fn cut(&self) -> Option<&Position> {
        self.cut.as_ref()
    }

    /// Whether `next` is sure to be the first occurrence after the passage.
    pub fn knows_next(&self) -> bool {
        self.cut.is_none() && self.unfinished.is_empty()
    }

    pub fn first(&self) -> Option<&Position> {
        self.items.keys().next()
    }

    pub fn last(&self) -> Option<&Position> {
        self.items.keys().next_back()
    }

    pub fn count(&self) -> usize {
        self.items.len()
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn take_items(&mut self) -> Vec<Occurrence> {
        std::mem::take(&mut self.items).into_values().collect()
    }

    pub fn note_next(&mut self, at: Instant) {
        self.next = Some(self.next.map_or(at, |next| next.min(at)));
    }

    /// With no `id`, the timeline cannot be read.
    pub fn note_unlistable(&mut self, ref_type: &RefType, id: Option<EntryId>, from: Instant) {
        let known = self.unlistable.entry(ref_type.clone()).or_insert((id, from));
        known.1 = known.1.min(from);
    }
}
