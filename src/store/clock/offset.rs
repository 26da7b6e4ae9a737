//! Storing offsets and their history.

use sqlx::Row;

use crate::{
    domain::{
        Instant, Offset, UserId, UserTime,
        clock::{
            advance::{Advanced, Deliver, Destination, Landmarks},
            memory::ZoneMemory,
            travel::{Action, OffsetInput, OffsetPatch},
        },
        wire::{
            json::to_json,
            page::{Item, Limit, Page},
        },
    },
    store::{
        cache::{Freshness, Invalidation, Key, Read, Subject},
        delivery::ClockChange,
        document::Document,
        error::Result,
        handle::Store,
        postgres::statement::past_prefix,
        request::WriteRequest,
        write::Transaction,
    },
};

static OFFSET: Subject = Subject {
    name: "offset",
    sql: concat!("SELECT ", offset_columns!(), ", user_id FROM offsets o WHERE user_id = ANY($1)"),
    ttl_seconds: |settings| settings.offset_ttl_seconds,
};

fn reply(offset: &Offset) -> Document {
    Document::new(offset.version, to_json(offset))
}

impl Store {
    pub(in crate::store) fn offset_key(&self, user: &UserId) -> Key {
        self.cache.key(&OFFSET, user, None)
    }

    pub fn may_travel(&self, user: &UserId) -> bool {
        self.travel_users.includes(user)
    }

    /// A user who may not travel is on real time, whatever was stored before that was so.
    pub(in crate::store) fn parse_offset(
        &self,
        user: &UserId,
        document: &Document,
    ) -> Result<Offset> {
        match document.parse()?.filter(|_| self.may_travel(user)) {
            Some(offset) => Ok(Offset {
                deadline: document.parse_private(0)?,
                stepping: document.parse_private(1)?,
                ..offset
            }),
            None => Ok(Offset::real_time(user.clone())),
        }
    }

    pub async fn offset(&self, user: &UserId, freshness: Freshness) -> Result<Read<Document>> {
        let Read { value, source } = self.cache.read(&self.offset_key(user), freshness).await?;
        Ok(Read {
            value: reply(&self.parse_offset(user, &value)?.unless_expired(Instant::now())),
            source,
        })
    }

    pub async fn put_offset(&self, request: WriteRequest, input: OffsetInput) -> Result<Document> {
        let invalidation = Invalidation::overwriting(self.offset_key(&request.user));
        self.write_clock(request, invalidation, |tx| {
            Box::pin(async move {
                let time = tx.current_clock().await?;
                let offset = input.apply(&time.offset, time.zone(), time.real)?;
                let offset = tx.move_clock(&time, offset, Action::Set).await?;
                tx.end_tracking(ClockChange::Jump(offset.clone())).await?;
                Ok(reply(&offset))
            })
        })
        .await
    }

    pub async fn patch_offset(
        &self,
        request: WriteRequest,
        patch: OffsetPatch,
    ) -> Result<Document> {
        let invalidation = Invalidation::overwriting(self.offset_key(&request.user));
        self.write_clock(request, invalidation, |tx| {
            Box::pin(async move {
                let time = tx.current_clock().await?;
                let offset = patch.apply(&time.offset, time.real)?;
                Ok(reply(&tx.move_clock(&time, offset, Action::Adjust).await?))
            })
        })
        .await
    }

    pub async fn advance(
        &self,
        request: WriteRequest,
        destination: Destination,
        deliver: Deliver,
    ) -> Result<Document> {
        let invalidation = Invalidation::overwriting(self.offset_key(&request.user));
        self.write_clock(request, invalidation, move |tx| {
            Box::pin(tx.advance(destination, deliver))
        })
        .await
    }

    pub async fn touch_offset(&self, request: WriteRequest) -> Result<Document> {
        let invalidation = Invalidation::overwriting(self.offset_key(&request.user));
        self.write_clock(request, invalidation, |tx| Box::pin(tx.touch())).await
    }

    pub async fn reset_offset(&self, request: WriteRequest) -> Result<Document> {
        let invalidation = Invalidation::removing([self.offset_key(&request.user).name]);
        self.write_clock(request, invalidation, |tx| Box::pin(tx.reset())).await
    }

    /// The clocks that are off real time, by user id, from after the user `after`.
    pub async fn shifted_offsets(
        &self,
        prefix: &str,
        after: Option<UserId>,
        limit: Limit,
    ) -> Result<Page> {
        let end = past_prefix(prefix);
        let (mut items, mut after) = (Vec::new(), after.map(|user| user.to_string()));
        loop {
            let query = sqlx::query(
                "SELECT user_id, document FROM offsets
                 WHERE user_id >= $1 AND user_id < $2 AND user_id > $3
                   AND off_real_time AND (expires_ms IS NULL OR expires_ms > $4)
                 ORDER BY user_id LIMIT 1001",
            );
            let query = query.bind(prefix).bind(&end).bind(after.take().unwrap_or_default());
            let rows = self.postgres.rows(query.bind(Instant::now().ms())).await?;
            for row in &rows {
                let user = UserId::from_stored(row.try_get(0)?);
                after = Some(user.to_string());
                if self.may_travel(&user) {
                    items.push(Item { position: user, json: row.try_get(1)? });
                }
            }
            if rows.len() < 1001 || items.len() >= limit.to_fetch().into() {
                return Ok(Page::new(items, limit));
            }
        }
    }
}

impl Transaction<'_> {
    /// The clock that a move starts from. Any move takes it away from a stepping advance.
    async fn current_clock(&mut self) -> Result<UserTime> {
        let mut time = self.user_time().await?;
        self.check_may_move(&time.offset)?;
        self.check(time.offset.version)?;
        time.offset = time.offset.released(time.real);
        Ok(time)
    }

    async fn advance(&mut self, destination: Destination, deliver: Deliver) -> Result<Document> {
        let (time, to) = self.plan_advance(&destination).await?;
        let offset = time.offset.clone().set_to(to, time.real)?;
        let offset = self.move_clock(&time, offset, Action::Advance).await?;
        let change =
            if deliver == Deliver::None { ClockChange::Jump } else { ClockChange::Advance };
        let deliveries = self.end_tracking(change(offset.clone())).await?;
        Ok(Document::new(
            offset.version,
            to_json(&Advanced { offset, from: time.reading(), to, deliveries }),
        ))
    }

    /// The user's time before an advance, and the reading at which it ends.
    pub(in crate::store) async fn plan_advance(
        &mut self,
        destination: &Destination,
    ) -> Result<(UserTime, Instant)> {
        let mut time = self.current_clock().await?;
        let target = destination.target(&time, &self.landmarks(destination, &time).await?)?;
        if target.ends_hold {
            self.save_memory(&time, &ZoneMemory::default()).await?;
            for tracked in
                self.tracked.iter_mut().filter(|it| it.time.offset.user_id == time.offset.user_id)
            {
                tracked.time = tracked.time.clone().remembering(ZoneMemory::default());
            }
            time = time.remembering(ZoneMemory::default());
        }
        Ok((time, target.reading))
    }

    async fn landmarks(&mut self, destination: &Destination, time: &UserTime) -> Result<Landmarks> {
        let mut found = Landmarks::default();
        match destination {
            Destination::By(_) | Destination::To(_) => {}
            Destination::Day { timeline, .. } => {
                found.head = Some(self.timeline(timeline).await?.head);
            }
            Destination::NextEntry { timeline } => {
                found.next_entry = self.next_entry(timeline, time).await?;
            }
        }
        Ok(found)
    }

    async fn touch(&mut self) -> Result<Document> {
        let time = self.user_time().await?;
        self.check_may_move(&time.offset)?;
        self.check(time.offset.version)?;
        if time.offset.expiry.and_then(|expiry| expiry.idle_end(time.real)).is_none() {
            return Ok(reply(&time.offset));
        }
        let offset = self.save_clock(&time, time.offset.clone()).await?;
        self.record_clocks(&self.moves(&time, &offset), "touch")?;
        Ok(reply(&offset))
    }

    async fn reset(&mut self) -> Result<Document> {
        let time = self.current_clock().await?;
        let real_time = time.offset.clone().reset();
        if time.offset.clock.is_none() {
            self.save(self.sql("DELETE FROM offsets WHERE user_id = $1")).await?;
        }
        if time.offset.version == 0 {
            return Ok(Document::default());
        }
        if time.offset.clock.is_some() {
            // A member's row says which clock they are on, so it stays.
            let real_time = real_time.clone().set_to(time.real, time.real)?;
            self.move_clock(&time, real_time, Action::Reset).await?;
        } else {
            self.save_memory(&time, &time.memory_after_move(&real_time)).await?;
            let moves = self.moves(&time, &real_time);
            self.record_clocks(&moves, Action::Reset.name())?;
            self.record_moves(&moves, Action::Reset).await?;
        }
        self.end_tracking(ClockChange::Jump(real_time)).await?;
        Ok(Document::default())
    }
}
