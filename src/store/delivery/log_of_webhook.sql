-- The webhook $1's newest $7 rows with a status in $2, and the reason $6 if there is one, reached from $3 on, and before
-- the time $4 and the seq $5.
SELECT d.seq, d.id, (SELECT name FROM webhooks WHERE id = $1), d.body, d.status, d.reason, d.attempts, d.reached_ms, d.tried_ms,
       d.retry_ms, d.window_end_ms, d.date, d.last_status, d.last_error, d.last_reply
FROM unnest($2::text[]) AS wanted (status), LATERAL (
    (SELECT * FROM deliveries WHERE $6::text IS NULL AND webhook_id = $1 AND status = wanted.status
     AND reached_ms >= $3 AND (reached_ms, seq) < ($4, $5) ORDER BY reached_ms DESC, seq DESC LIMIT $7)
    UNION ALL
    (SELECT * FROM deliveries WHERE reason IS NOT NULL AND webhook_id = $1 AND status || ' ' || reason = wanted.status || ' ' || $6
     AND reached_ms >= $3 AND (reached_ms, seq) < ($4, $5) ORDER BY reached_ms DESC, seq DESC LIMIT $7)) AS d
WHERE EXISTS (SELECT FROM webhooks WHERE id = $1) ORDER BY d.reached_ms DESC, d.seq DESC LIMIT $7
