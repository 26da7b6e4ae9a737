-- The user $1's newest $7 rows with a status in $2, and the reason $6 if there is one, reached from $3 on, and before
-- the time $4 and the seq $5.
SELECT d.seq, d.id, page.name, d.body, d.status, d.reason, d.attempts, d.reached_ms, d.tried_ms, d.retry_ms, d.window_end_ms,
       d.date, d.last_status, d.last_error, d.last_reply
FROM (
    SELECT w.name, newest.* FROM webhooks w, unnest($2::text[]) AS wanted (status), LATERAL (
        (SELECT reached_ms, seq FROM deliveries WHERE $6::text IS NULL AND user_id || '' = $1 AND webhook_id + 0 = w.id AND status = wanted.status
         AND reached_ms >= $3 AND (reached_ms, seq) < ($4, $5) ORDER BY reached_ms DESC, seq DESC LIMIT $7)
        UNION ALL
        (SELECT reached_ms, seq FROM deliveries WHERE reason IS NOT NULL AND user_id || '' = $1 AND webhook_id + 0 = w.id
         AND status || ' ' || reason = wanted.status || ' ' || $6
         AND reached_ms >= $3 AND (reached_ms, seq) < ($4, $5) ORDER BY reached_ms DESC, seq DESC LIMIT $7)) AS newest
    ORDER BY reached_ms DESC, seq DESC LIMIT $7
) AS page, LATERAL (SELECT * FROM deliveries WHERE user_id = $1 AND seq = page.seq LIMIT 1) AS d
ORDER BY page.reached_ms DESC, page.seq DESC
