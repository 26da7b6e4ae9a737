-- The contexts, offsets and watermarks of the users $1, in that order.
SELECT wanted.user_id,
       c.version AS context_version, c.document AS context, c.notes AS held_day, c.earlier_zones,
       o.version AS offset_version, o.document AS offset, o.notes AS deadline, o.stepping, o.clock,
       w.collected_ms AS collected, w.epoch, w.place, CASE WHEN o.off_real_time THEN w.may_travel END AS could_travel,
       -- Until a new webhook's walk has ended, a wake-up may not allow for it.
       CASE WHEN NOT EXISTS (SELECT FROM webhooks WHERE walk_after IS NOT NULL) THEN w.wake_ms END AS wake
FROM unnest($1::text[]) WITH ORDINALITY AS wanted (user_id, number)
LEFT JOIN contexts c ON c.user_id = ANY(ARRAY[wanted.user_id])
LEFT JOIN offsets o ON o.user_id = ANY(ARRAY[wanted.user_id])
LEFT JOIN watermarks w ON w.user_id = ANY(ARRAY[wanted.user_id])
ORDER BY number
