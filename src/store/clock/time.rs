//! Reading users' contexts and offsets together: from the cache, or from Postgres with their watermarks.

use sqlx::FromRow;

use super::offset::{self, OffsetRow};
use crate::{
    domain::{
        Instant, Name, Offset, UserId, UserTime, clock::now::StoredTime,
        delivery::passage::Watermark,
    },
    error::Result,
    shares::off_thread_if_large,
    store::{
        Connection, Document, Freshness, Read, Store, cache,
        context::{self, ContextRow},
    },
};

/// One Redis round trip when both are cached.
pub async fn read(store: &Store, user: &UserId, freshness: Freshness) -> Result<Read<UserTime>> {
    let keys = [context::key(store, user), offset::key(store, user)];
    let Read { value, source } = cache::read_many(&store.cache, &keys, freshness).await?;
    let offset = offset::parse(store, user, &value[1])?;
    let bytes = value[0].body.len() + value[0].private.len();
    let stored = off_thread_if_large(bytes, move || with_context(offset, &value[0])).await??;
    Ok(Read { value: UserTime::new(stored, Instant::now()), source })
}

/// One Redis round trip when all are cached. The answers are in the order of `users`.
pub async fn read_many(
    store: &Store,
    users: &[UserId],
    freshness: Freshness,
) -> Result<Read<Vec<UserTime>>> {
    let keys = users.iter().flat_map(|user| [context::key(store, user), offset::key(store, user)]);
    let Read { value, source } =
        cache::read_many(&store.cache, &keys.collect::<Vec<_>>(), freshness).await?;
    let real = Instant::now();
    let times = users.iter().zip(value.chunks_exact(2));
    let times =
        times.map(|(user, pair)| Ok(UserTime::new(parse(store, user, &pair[0], &pair[1])?, real)));
    Ok(Read { value: times.collect::<Result<_>>()?, source })
}

fn parse(
    store: &Store,
    user: &UserId,
    context: &Document,
    offset: &Document,
) -> Result<StoredTime> {
    with_context(offset::parse(store, user, offset)?, context)
}

fn with_context(offset: Offset, context: &Document) -> Result<StoredTime> {
    Ok(StoredTime { settings: context.parse()?, memory: context::memory_of(context)?, offset })
}

/// What Postgres has of one user's time.
pub struct TimeRecord {
    pub time: StoredTime,
    pub context: Document,
    /// There is a row for the context, though it may have been deleted.
    pub has_context: bool,
    /// There is a row for the clock, though it may have expired.
    pub has_offset: bool,
    /// The shared clock that the row names, even if the user's clock may no longer move.
    pub shared_clock: Option<Name>,
    pub watermark: Option<Watermark>,
}

#[derive(FromRow)]
pub struct TimeRow {
    #[sqlx(flatten)]
    context: ContextRow,
    #[sqlx(flatten)]
    offset: OffsetRow,
    #[sqlx(default)]
    clock: Option<Name>,
    #[sqlx(default)]
    collected: Option<Instant>,
    #[sqlx(default)]
    epoch: Option<i64>,
    #[sqlx(default)]
    place: Option<String>,
    #[sqlx(default)]
    wake: Option<Instant>,
    /// Whether the user was allowed to travel at their watermark, if their stored clock is off real time.
    #[sqlx(default)]
    could_travel: Option<bool>,
}

impl TimeRow {
    pub fn user(&self) -> &UserId {
        self.context.user()
    }

    pub fn parse(self, store: &Store) -> Result<TimeRecord> {
        let has_context = self.context.exists();
        let ((user, context), (_, offset)) =
            (self.context.into_document(), self.offset.into_document());
        let has_other_clock =
            self.could_travel.is_some_and(|it| it != store.travel_users.includes(&user));
        let other_clock_since = has_other_clock.then_some(store.started);
        let place = self.place.as_deref().map(serde_json::from_str).transpose()?;
        let watermark = |(collected, epoch)| Watermark {
            place,
            other_clock_since,
            ..Watermark::new(collected, epoch, self.wake)
        };
        Ok(TimeRecord {
            time: parse(store, &user, &context, &offset)?,
            context,
            has_context,
            has_offset: offset.version > 0,
            shared_clock: self.clock,
            watermark: self.collected.zip(self.epoch).map(watermark),
        })
    }
}

/// In the order of `users`.
pub async fn select(
    store: &Store,
    connection: &mut Connection,
    users: &[UserId],
) -> Result<Vec<TimeRecord>> {
    let query = match users {
        [user] => sqlx::query(include_str!("time_of_one.sql")).bind(user),
        _ => sqlx::query(include_str!("time_of_many.sql")).bind(users),
    };
    connection.rows::<TimeRow>(query).await?.into_iter().map(|row| row.parse(store)).collect()
}
