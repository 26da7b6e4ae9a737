INSERT INTO timelines (user_id, ref_type, version, updated_ms, document, entry_count, entry_bytes,
                       schedule, template, template_version, tzdb, revised_s)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11,
        coalesce((SELECT revised_s + 1 FROM deleted_timelines WHERE user_id = $1 AND ref_type = $2), 0))
ON CONFLICT (user_id, ref_type) DO UPDATE
SET version = $3, updated_ms = $4, document = $5, entry_count = $6, entry_bytes = $7,
    -- Given its own value, Postgres leaves a large schedule where it is.
    schedule = CASE WHEN timelines.schedule = $8 THEN timelines.schedule ELSE $8 END,
    template = $9, template_version = $10, tzdb = least(timelines.tzdb, $11),
    revised_s = greatest(timelines.revised_s, timelines.updated_ms / 1000) + 1
RETURNING id, EXISTS (SELECT FROM idempotency WHERE timeline_id = timelines.id OFFSET 0) AS has_kept_reply
