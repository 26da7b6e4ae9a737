-- Goes through $5 more pending or failed rows of the webhook $1, after the time $2 and the seq $3, and perhaps of the
-- user $4 alone. Both statuses come in one order, so that a user's earlier rows are never in a later batch.
-- One that was tried from $6 on is not wanted.
SELECT id, reached_ms, seq, last_error IS NOT NULL AND reason IS DISTINCT FROM 'closed' AND (tried_ms >= $6) IS NOT TRUE AS is_wanted
FROM (VALUES ('pending'), ('failed')) AS waiting (status), LATERAL (
    (SELECT id, reached_ms, seq, last_error, reason, tried_ms FROM deliveries WHERE $4::text IS NULL AND webhook_id = $1 AND status = waiting.status
     AND reached_ms >= $2 AND (reached_ms, seq) > ($2, $3) ORDER BY reached_ms, seq LIMIT $5)
    UNION ALL
    (SELECT id, reached_ms, seq, last_error, reason, tried_ms FROM deliveries WHERE user_id || '' = $4 AND webhook_id + 0 = $1 AND status = waiting.status
     AND reached_ms >= $2 AND (reached_ms, seq) > ($2, $3) ORDER BY reached_ms, seq LIMIT $5)) AS d
ORDER BY reached_ms, seq LIMIT $5
