-- The webhook $1's newest $6 rows with a status in $2, reached from $3 on, and before the time $4 and the seq $5.
SELECT d.seq, d.id, w.name, d.body, d.status, d.reason, d.attempts, d.reached_ms, d.tried_ms, d.retry_ms, d.window_end_ms,
       d.last_status, d.last_error, d.last_reply
FROM webhooks w, unnest($2::text[]) AS wanted (status), LATERAL (
    SELECT * FROM deliveries WHERE webhook_id = $1 AND status = wanted.status
    AND reached_ms >= $3 AND (reached_ms, seq) < ($4, $5) ORDER BY reached_ms DESC, seq DESC LIMIT $6) AS d
WHERE w.id = $1 ORDER BY d.reached_ms DESC, d.seq DESC LIMIT $6
