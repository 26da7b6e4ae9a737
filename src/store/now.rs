//! Reading a user's context and offset together.

use super::{Document, Freshness, Read, Result, Store, document::document_at, write::Transaction};
use crate::domain::{Instant, UserId, UserTime, clock::memory::ZoneMemory};

impl Store {
    /// One Redis round trip when both are cached.
    pub async fn user_time(&self, user: &UserId, freshness: Freshness) -> Result<Read<UserTime>> {
        let keys = [self.context_key(user), self.offset_key(user)];
        let Read { value, source } = self.cache.read_many(&keys, freshness).await?;
        Ok(Read { value: self.parse_time(user, &value[0], &value[1], Instant::now())?, source })
    }

    /// One Redis round trip when all are cached. The answers are in the order of `users`.
    pub async fn user_times(
        &self,
        users: &[UserId],
        freshness: Freshness,
    ) -> Result<Read<Vec<UserTime>>> {
        let keys = users.iter().flat_map(|user| [self.context_key(user), self.offset_key(user)]);
        let Read { value, source } =
            self.cache.read_many(&keys.collect::<Vec<_>>(), freshness).await?;
        let real = Instant::now();
        let times = users.iter().zip(value.chunks_exact(2));
        let times = times.map(|(user, pair)| self.parse_time(user, &pair[0], &pair[1], real));
        Ok(Read { value: times.collect::<Result<_>>()?, source })
    }

    pub(super) fn parse_time(
        &self,
        user: &UserId,
        context: &Document,
        offset: &Document,
        real: Instant,
    ) -> Result<UserTime> {
        Ok(UserTime::new(
            context.parse()?,
            ZoneMemory {
                held: context.parse_private(0)?,
                earlier: context.parse_private(1)?.unwrap_or_default(),
            },
            self.parse_offset(user, offset)?,
            real,
        ))
    }
}

impl Transaction<'_> {
    pub(super) async fn user_time(&mut self) -> Result<UserTime> {
        Ok(self.context_and_time().await?.1)
    }

    pub(super) async fn context_and_time(&mut self) -> Result<(Document, UserTime)> {
        let query = self.sql(concat!(
            "SELECT ",
            context_columns!(),
            ", ",
            offset_columns!(),
            " FROM (SELECT) AS one_row
             LEFT JOIN contexts c ON c.user_id = $1 LEFT JOIN offsets o ON o.user_id = $1"
        ));
        let row = self.connection.one_row(query).await?;
        let (context, offset) = (document_at(&row, 0)?, document_at(&row, 3)?);
        let time =
            self.store.parse_time(&self.revision.user, &context, &offset, self.revision.at)?;
        Ok((context, time))
    }
}
