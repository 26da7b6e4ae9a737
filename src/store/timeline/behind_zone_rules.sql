-- Takes $2 of the timelines that were placed under older zone rules than $1, but for the ids $4. Those with only
-- plain entries are marked as up to date at once. A series has a score from $3 on, and an all-day entry has `walls`
-- unless it is from before they were kept, when `tzdb` is empty.
WITH batch AS (
    SELECT id, user_id, ref_type, coalesce(schedule, template) IS NOT NULL OR EXISTS (
        SELECT FROM entries WHERE timeline_id = t.id AND (score >= $3 OR walls IS NOT NULL OR t.tzdb = '')
    ) AS has_wall_times
    FROM timelines t WHERE tzdb < $1 AND id <> ALL($4) ORDER BY tzdb LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED
), marked AS (
    UPDATE timelines t SET tzdb = $1 FROM batch WHERE t.id = ANY(ARRAY[batch.id]) AND NOT has_wall_times
)
SELECT id, user_id, ref_type, has_wall_times FROM batch
