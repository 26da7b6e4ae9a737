//! A write in progress: its locks, and what it has read of its users before changing them.

use std::{collections::BTreeMap, slice, sync::Arc};

use super::{
    change::{Effect, Record},
    collect::{Followed, collect},
    edits, older_rows,
    target::Target,
};
use crate::{
    domain::{Instant, Name, RefType, Revision, UserId, UserTime, history::HistoryItem},
    error::{Error, Result},
    store::{
        Connection, Document, Endpoints, Store,
        cache::{Invalidation, outbox},
        clock::{
            shared,
            time::{self, TimeRecord},
        },
        column,
        history::{self, NewRow},
        idempotency::{self, Kept},
        lock::{Lock, Locked, PlaceInLine},
        timeline::{revised, whole},
    },
    write::WriteRequest,
};

pub struct Transaction {
    pub store: Arc<Store>,
    pub connection: Connection,
    pub request: WriteRequest,
    pub revision: Revision,
    /// Those who are locked: the request's user, and then anyone whose clock moves with theirs.
    /// For a shared clock, its members and then those who join.
    pub users: Vec<UserId>,
    /// Those of them whom a webhook is for.
    pub followed: Vec<Followed>,
    /// What an earlier request with the same `Idempotency-Key` has left unfinished.
    pub plan: Option<Vec<u8>>,
    /// All that there are, once the write has collected.
    pub(super) webhooks: Arc<Endpoints>,
    webhook_versions: Vec<i64>,
    records: Option<Vec<TimeRecord>>,
}

impl Transaction {
    /// Begins it, with the lock of every user whom a write to `target` can change.
    pub(super) async fn lock(
        store: &Arc<Store>,
        request: WriteRequest,
        target: Target<'_>,
    ) -> Result<(Self, PlaceInLine)> {
        let user = &request.user;
        let (locked, users, records) = match target {
            Target::Context
            | Target::Timeline(_)
            | Target::Head(_)
            | Target::Entry(..)
            | Target::Erasure => (lock(store, Lock::User(user)).await?, vec![user.clone()], None),
            Target::Clock | Target::User => lock_with_sharers(store, user).await?,
            Target::SharedClock { name, wanted } => {
                let (locked, members) = lock_members(store, name, wanted).await?;
                let joining = wanted.iter().filter(|it| !members.contains(it));
                (locked, members.iter().chain(joining).cloned().collect(), None)
            }
        };
        let Locked { place, connection, version, webhook_versions } = locked;
        let transaction = Self {
            revision: Revision { user: user.clone(), version, at: Instant::now() },
            store: store.clone(),
            connection,
            request,
            users,
            followed: Vec::new(),
            plan: None,
            webhooks: Arc::default(),
            webhook_versions,
            records,
        };
        Ok((transaction, place))
    }

    /// What was stored of each of `users` before the change. It is read once, if at all.
    pub async fn records(&mut self) -> Result<&[TimeRecord]> {
        let records = match self.records.take() {
            Some(records) => records,
            None => time::select(&self.store, &mut self.connection, &self.users).await?,
        };
        Ok(self.records.insert(records))
    }

    /// The time of each of `users` before the change.
    pub async fn times(&mut self) -> Result<Vec<UserTime>> {
        let now = self.revision.at;
        Ok(column(self.records().await?, |it| UserTime::new(it.time.clone(), now)))
    }

    /// The same for the request's user.
    pub async fn time(&mut self) -> Result<UserTime> {
        Ok(self.times().await?.swap_remove(0))
    }

    /// The reply that this request already got, if it is a repeat.
    pub(super) async fn replay(&mut self, stale: &mut Invalidation) -> Result<Option<Document>> {
        let (connection, Some(repeat)) = (&mut self.connection, &self.request.idempotency) else {
            return Ok(None);
        };
        let Some((fingerprint, kept)) =
            idempotency::read(connection, &self.revision, &repeat.key).await?
        else {
            return Ok(None);
        };
        if fingerprint != repeat.fingerprint {
            return Err(Error::IdempotencyKeyReused);
        }
        // The reply vouches for the earlier write, whose instance may have died before invalidating.
        let prefix = self.store.cache.key_prefix();
        stale.keys.extend(outbox::pending_keys(connection, prefix, &self.request.user).await?);
        match kept {
            Kept::Reply(reply) => return Ok(Some(reply)),
            Kept::Plan(plan) => self.plan = Some(plan),
        }
        Ok(None)
    }

    /// Follows the users whom a webhook is for, and notes what `target` holds before the change.
    pub(super) async fn collect(&mut self, target: Target<'_>) -> Result<()> {
        self.webhooks =
            self.store.endpoints.as_of(&mut self.connection, &self.webhook_versions).await?;
        if self.users.iter().any(|user| !self.webhooks.of(user).is_empty()) {
            self.records().await?;
            let Self { store, connection, revision, records, webhooks, .. } = self;
            let records = records.as_deref().unwrap_or_default();
            self.followed = collect(store, connection, revision, records, webhooks).await?;
            // The later writes of a stepping advance find nothing that its first did not.
            let is_stepping = |user: &Followed| {
                matches!(target, Target::Clock) && user.running.time.offset.stepping.is_some()
            };
            for user in self
                .followed
                .iter_mut()
                .filter(|it| it.collected.user == revision.user && !is_stepping(it))
            {
                if user.has_watermark {
                    older_rows::identify(store, connection, &user.running).await?;
                }
                if user.has_timelines {
                    user.contents =
                        edits::contents_of(store, connection, &user.running.time, target, &[])
                            .await?;
                }
            }
        }
        Ok(())
    }

    /// A schedule's export changes with its user's wall clock, though its timeline does not.
    pub(super) async fn revise_exports(
        &mut self,
        effect: &Effect,
        stale: &mut Invalidation,
    ) -> Result<()> {
        let users = effect.rescheduled(&self.request.user);
        if !users.is_empty() {
            let raised =
                revised::raise_for_schedules(&mut self.connection, &users, self.revision.at)
                    .await?;
            stale
                .keys
                .extend(raised.iter().map(|(user, it)| whole::key(&self.store, user, it).name));
        }
        Ok(())
    }

    /// For a repeat of the request, if it has an `Idempotency-Key`.
    pub async fn keep_plan(&mut self, json: Vec<u8>) -> Result<()> {
        self.keep(&Kept::Plan(json), None).await
    }

    /// The same for the `reply` of a write to `target`. To a head, that is the whole timeline.
    pub(super) async fn keep_reply(&mut self, target: Target<'_>, reply: &Document) -> Result<()> {
        let timeline = if let Target::Head(ref_type) = target { Some(ref_type) } else { None };
        self.keep(&Kept::Reply(reply.clone()), timeline).await
    }

    async fn keep(&mut self, kept: &Kept, timeline: Option<&RefType>) -> Result<()> {
        let Some(repeat) = &self.request.idempotency else { return Ok(()) };
        idempotency::save(&mut self.connection, &self.revision, repeat, kept, timeline).await
    }

    /// `deliver` says how a move of a user's clock has delivered.
    pub(super) async fn save_history_and_outbox(
        &mut self,
        target: Target<'_>,
        records: &BTreeMap<UserId, Record>,
        stale: &Invalidation,
        deliver: impl Fn(&UserId) -> Option<&'static str>,
    ) -> Result<()> {
        let (request, Revision { version, at, .. }) = (&self.request, self.revision.clone());
        let rows = records.iter().map(|(user, Record { resource, action, before, after })| {
            let (caller, reason) = (Some((*request.caller.name).into()), request.reason.clone());
            let (resource, before, after) = (resource.into(), before.as_deref(), after.as_deref());
            let item = HistoryItem {
                at,
                caller,
                reason,
                resource,
                action,
                deliver: None,
                before,
                after,
                version,
            };
            NewRow {
                user,
                item: HistoryItem {
                    deliver: deliver(user).filter(|_| item.offset_change().is_some()),
                    ..item
                },
                // A change of a clock's members is a write to each who joins or leaves.
                is_copy: *user != request.user && !matches!(target, Target::SharedClock { .. }),
                token_user: request.caller.token_user().filter(|it| *it != user.as_str()),
            }
        });
        let (rows, prefix) = (rows.collect::<Vec<_>>(), self.store.cache.key_prefix());
        history::save_with_outbox(&mut self.connection, &self.revision, &rows, prefix, stale).await
    }
}

async fn lock(store: &Store, lock: Lock<'_>) -> Result<Locked> {
    store.waiting_lines.lock(&store.postgres, lock).await
}

/// Locks `user`, and anyone who shares their clock.
async fn lock_with_sharers(
    store: &Store,
    user: &UserId,
) -> Result<(Locked, Vec<UserId>, Option<Vec<TimeRecord>>)> {
    loop {
        let mut locked = lock(store, Lock::User(user)).await?;
        let records = time::select(store, &mut locked.connection, slice::from_ref(user)).await?;
        let Some(name) = records[0].shared_clock.clone() else {
            return Ok((locked, vec![user.clone()], Some(records)));
        };
        // A shared clock's lock comes before any member's.
        locked.release().await?;
        let (locked, members) = lock_members(store, &name, slice::from_ref(user)).await?;
        if members.contains(user) {
            let others =
                members.into_iter().filter(|it| it != user && store.travel_users.includes(it));
            return Ok((locked, [user.clone()].into_iter().chain(others).collect(), None));
        }
        // They left the clock in between.
        locked.release().await?;
    }
}

/// Locks the clock, its members and `others`, and returns the members.
async fn lock_members(
    store: &Store,
    name: &Name,
    others: &[UserId],
) -> Result<(Locked, Vec<UserId>)> {
    let mut locked = lock(store, Lock::SharedClock(name)).await?;
    let users = [&shared::members(&mut locked.connection, name).await?, others].concat();
    locked.lock_users(&users).await?;
    // Nobody can have joined meanwhile, but an erase needs only its own user's lock.
    let members = shared::members(&mut locked.connection, name).await?;
    Ok((locked, members))
}
