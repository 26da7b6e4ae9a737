//! Users as a whole: listing, reading, replacing and erasing them.

use std::collections::BTreeMap;

use sqlx::{AssertSqlSafe, Row};

use super::{
    cache::Invalidation,
    delivery::ClockChange,
    document::{Document, document_at},
    error::{Error, Result},
    handle::Store,
    postgres::{pool::Connection, statement::past_prefix},
    request::WriteRequest,
    timeline::{head::StoredTimeline, schedule::NewEntries},
    write::Transaction,
};
use crate::domain::{
    Context, Instant, Invalid, Offset, RefType, UserId, UserTime,
    clock::travel::Action,
    timeline::{head::TimelineHead, input::TimelineInput, recurrence::Budget},
    user::{MAX_USER_BYTES, NewUser, UserHead, UserInput},
    wire::{
        json::{to_json, with_member},
        page::{Limit, Page},
    },
};

/// Everything of one user in one statement, and so from one snapshot. Timelines that add up to more
/// than `$2` bytes are not put together.
const WHOLE_USER: &str = concat!(
    "SELECT ", context_columns!(), ", ", offset_columns!(),
    ", CASE WHEN sizes.bytes <= $2 THEN coalesce((SELECT string_agg(",
    timeline_json!(),
    ", ',' ORDER BY ref_type) FROM timelines t WHERE user_id = $1), '') END
      FROM (SELECT coalesce(sum(entry_bytes + octet_length(document) + coalesce(octet_length(schedule), 0) + 32), 0)
                   AS bytes FROM timelines WHERE user_id = $1) AS sizes
      LEFT JOIN contexts c ON c.user_id = $1 LEFT JOIN offsets o ON o.user_id = $1"
);

const ERASE_BATCH: u64 = 20_000;

/// Room for the context and the offset beside the timelines.
const HEAD_BYTES: usize = 16 * 1024;

impl Store {
    /// The users who have anything stored, by id, from after the user `after`.
    pub async fn list_users(
        &self,
        prefix: &str,
        after: Option<UserId>,
        limit: Limit,
    ) -> Result<Page> {
        let ids = |table: &str, is_stored: &str| {
            format!(
                "(SELECT DISTINCT user_id FROM {table} WHERE user_id >= $1 AND user_id < $2 AND user_id > $3
                  AND {is_stored} ORDER BY user_id LIMIT $5)"
            )
        };
        let sources = [
            ids("contexts", "true"),
            ids("offsets", "(expires_ms IS NULL OR expires_ms > $4)"),
            ids("timelines", "true"),
        ];
        let sql = format!(
            r#"SELECT user_id, '{{"userId":' || to_json(user_id) || '}}' FROM ({}) AS ids ORDER BY user_id LIMIT $5"#,
            sources.join(" UNION ")
        );
        let query = sqlx::query(AssertSqlSafe(sql)).bind(prefix).bind(past_prefix(prefix));
        let query = query.bind(after.as_ref().map_or("", UserId::as_str)).bind(Instant::now().ms());
        self.postgres.page(query, limit).await
    }

    pub async fn user(&self, user: &UserId) -> Result<String> {
        let json = self.whole_user(&mut self.postgres.connection().await?, user).await?;
        json.ok_or_else(|| Error::NotFound("nothing is stored for this user".into()))
    }

    /// `None` if nothing is stored.
    async fn whole_user(
        &self,
        connection: &mut Connection<'_>,
        user: &UserId,
    ) -> Result<Option<String>> {
        let room = i64::try_from(MAX_USER_BYTES - HEAD_BYTES).unwrap_or(i64::MAX);
        let row =
            connection.one_row(sqlx::query(WHOLE_USER).bind(user.as_str()).bind(room)).await?;
        let context = document_at(&row, 0)?;
        let time = self.parse_time(user, &context, &document_at(&row, 3)?, Instant::now())?;
        let timelines = row.try_get::<Option<&str>, _>(6)?.ok_or_else(|| {
            Invalid::field(
                "timelines",
                "the limit is 32 MiB for a user as a whole; take the timelines one at a time",
            )
        })?;
        let is_stored = context.version > 0 || time.offset.version > 0 || !timelines.is_empty();
        let head = UserHead::new(context.parse()?, &time);
        Ok(is_stored.then(|| with_member(&to_json(&head), "timelines", &format!("[{timelines}]"))))
    }

    pub async fn put_user(&self, request: WriteRequest, input: UserInput) -> Result<Document> {
        let invalidation = self.removing_user(&request.user);
        self.write_clock(request, invalidation, |tx| Box::pin(tx.replace_user(input))).await
    }

    pub async fn erase_user(&self, request: WriteRequest) -> Result<Document> {
        let invalidation = self.removing_user(&request.user);
        self.write(request, invalidation, |tx| Box::pin(tx.erase())).await
    }

    /// The write adds the keys of the timelines that it finds.
    fn removing_user(&self, user: &UserId) -> Invalidation {
        Invalidation::removing(
            [self.context_key(user), self.offset_key(user), self.catalog_key(user)]
                .map(|key| key.name),
        )
    }
}

/// What the history shows of a user: each timeline's number of entries in place of the timeline.
fn summary(
    context: Option<Context>,
    time: &UserTime,
    entry_counts: &BTreeMap<RefType, i64>,
) -> Option<String> {
    let is_stored = context.is_some() || time.offset.version > 0 || !entry_counts.is_empty();
    is_stored.then(|| {
        with_member(&to_json(&UserHead::new(context, time)), "entryCounts", &to_json(entry_counts))
    })
}

impl Transaction<'_> {
    async fn replace_user(&mut self, input: UserInput) -> Result<Document> {
        let NewUser { context, mut time, timelines } = input.resolve(&self.revision)?;
        let (old_context, old_time) = self.context_and_time().await?;
        let before = summary(old_context.parse()?, &old_time, &self.clear().await?);
        self.check_user(before.is_some())?;
        time.offset = self.replace_offset(&old_time, time.offset.clone()).await?;
        if let Some(context) = &context {
            self.save_context(context, &time.memory()).await?;
        }
        let (mut entry_counts, mut budget) = (BTreeMap::new(), Budget::default());
        for (index, (ref_type, input)) in timelines.into_iter().enumerate() {
            let added = self.add_timeline(&ref_type, input, &time, &mut budget).await;
            entry_counts.insert(
                ref_type,
                added.map_err(|error| error.within(&format!("timelines[{index}]")))?,
            );
        }
        let empty = with_member(&to_json(&UserHead::new(None, &time)), "timelines", "[]");
        self.record(
            "user",
            "set",
            before.as_deref(),
            summary(context, &time, &entry_counts).as_deref(),
        )?;
        self.end_tracking(ClockChange::Replace(Box::new(time))).await?;
        let json = self.store.whole_user(&mut self.connection, &self.request.user).await?;
        Ok(Document::new(0, json.unwrap_or(empty)))
    }

    /// `offset` has version 0 for real time. Returns the user's offset afterwards.
    async fn replace_offset(&mut self, before: &UserTime, offset: Offset) -> Result<Offset> {
        let action = if offset.version > 0 { Action::Set } else { Action::Reset };
        if let Some(clock) = before.offset.clock.clone() {
            // A member stays on their shared clock, so another reading or rate is one for every member.
            if (offset.reading(before.real), offset.rate) == (before.reading(), before.offset.rate)
            {
                return Ok(before.offset.clone());
            }
            self.check_may_move(&before.offset)?;
            let offset = Offset {
                clock: Some(clock),
                anchored_at: offset.anchored_at.or(Some(before.real)),
                ..offset
            };
            return self.move_clock(before, offset, action).await;
        }
        self.save(self.sql("DELETE FROM offsets WHERE user_id = $1")).await?;
        if offset.version > 0 {
            self.save_offsets(&[&offset]).await?;
        }
        if offset.version > 0 || before.offset.version > 0 {
            self.record_moves(&self.moves(before, &offset), action).await?;
        }
        Ok(offset)
    }

    /// Returns its number of entries.
    async fn add_timeline(
        &mut self,
        ref_type: &RefType,
        input: TimelineInput,
        time: &UserTime,
        budget: &mut Budget,
    ) -> Result<i64> {
        self.invalidate_timeline(ref_type);
        let versions = input.template_versions()?;
        let was_rolled_out = versions.len() > 1;
        let enrolment =
            self.enrolment_on(input.template.clone().apply(None, |name| name), versions).await?;
        let (head, entries) =
            self.resolve_timeline(ref_type, input, enrolment, time, budget).await?;
        let none = StoredTimeline::none(&self.request.user, ref_type);
        // A rollout may have given the original an item with the id of one of its entries.
        let checked = if was_rolled_out {
            TimelineHead { template_versions: Vec::new(), ..head.clone() }
        } else {
            head.clone()
        };
        self.check_ids(&none.head, &checked, NewEntries::Replacing(&entries)).await?;
        Ok(self.replace_timeline(&none, &head, entries).await?.len().try_into().unwrap_or(i64::MAX))
    }

    async fn erase(&mut self) -> Result<Document> {
        self.check_user(true)?;
        self.tracked.clear();
        self.leave_clock().await?;
        self.clear().await?;
        self.adopt_pending_keys().await?;
        for table in [
            "offsets",
            "offset_history",
            "history",
            "idempotency",
            "watermarks",
            "queues",
            "deliveries",
        ] {
            // In batches, so that no statement runs into its time-out.
            let sql = format!(
                "DELETE FROM {table} WHERE ctid = ANY(ARRAY(SELECT ctid FROM {table} WHERE user_id = $1 LIMIT {ERASE_BATCH}))"
            );
            let user = self.request.user.as_str();
            while self.save_counting(sqlx::query(AssertSqlSafe(sql.as_str())).bind(user)).await?
                >= ERASE_BATCH
            {}
        }
        Ok(Document::default())
    }

    /// Deletes the context and the timelines, and returns how many entries each had.
    async fn clear(&mut self) -> Result<BTreeMap<RefType, i64>> {
        let mut entry_counts = BTreeMap::new();
        for row in self
            .rows(self.sql("SELECT ref_type, entry_count FROM timelines WHERE user_id = $1"))
            .await?
        {
            let ref_type = RefType::from_stored(row.try_get(0)?);
            self.invalidate_timeline(&ref_type);
            // One at a time, so that no statement has more than one timeline's entries to delete.
            self.save(
                self.sql("DELETE FROM timelines WHERE user_id = $1 AND ref_type = $2")
                    .bind(ref_type.as_str()),
            )
            .await?;
            entry_counts.insert(ref_type, row.try_get(1)?);
        }
        self.save(self.sql("DELETE FROM contexts WHERE user_id = $1")).await?;
        Ok(entry_counts)
    }

    fn invalidate_timeline(&mut self, ref_type: &RefType) {
        for key in self.store.timeline_keys(&self.request.user, ref_type) {
            self.invalidation.add(key);
        }
    }

    fn check_user(&self, exists: bool) -> Result<()> {
        self.check_part(0, exists).map_err(|_| {
            Error::PreconditionFailed(
                "a user as a whole has no version, and `*` asks whether anything is stored".into(),
            )
        })
    }
}
