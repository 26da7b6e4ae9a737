-- Goes through $5 more pending or failed rows of each user in $1 for the webhook in $2, after the time $3 and
-- the seq $4. Yields those of the timeline $6 and the entry $7, if given, and with $8 only those with a window.
-- Where there may be more, it also yields the last that it went through.
SELECT * FROM (
    SELECT page.*, number = $5 AS is_last,
           coalesce(reason IS DISTINCT FROM 'closed' AND ref_type = coalesce($6, ref_type) AND entry_id = coalesce($7, entry_id)
                    AND (window_end_ms IS NOT NULL OR NOT $8), false) AS is_wanted
    FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::bigint[]) AS mark (user_id, webhook_id, reached_ms, seq),
    LATERAL (
        -- Both in one order, so that no row is missed which goes from one status to the other between pages.
        SELECT d.*, row_number() OVER (ORDER BY d.reached_ms, d.seq) AS number
        FROM (VALUES ('pending'), ('failed')) AS waiting (status), LATERAL (
            SELECT user_id, webhook_id, seq, id, ref_type, entry_id, at_ms, date, reached_ms, window_end_ms, closes_ms, reason
            FROM deliveries WHERE user_id || '' = mark.user_id AND webhook_id + 0 = mark.webhook_id AND status = waiting.status
            AND reached_ms >= mark.reached_ms AND (reached_ms, seq) > (mark.reached_ms, mark.seq)
            ORDER BY reached_ms, seq LIMIT $5) AS d
        ORDER BY d.reached_ms, d.seq LIMIT $5) AS page
) AS seen WHERE is_wanted OR is_last
