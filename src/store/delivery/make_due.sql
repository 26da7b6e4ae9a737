-- Goes through a batch of the webhook $1's deliveries with the status $2, after the time $4 and the seq $3, and
-- perhaps of the user $5 alone. Those that went wrong are tried again at $6, and until $7. Yields the last of the
-- batch, and a count without those that have closed, since the sender only marks them as such.
WITH batch AS (
    SELECT id, reached_ms, seq FROM deliveries
    WHERE CASE WHEN $5::text IS NULL THEN webhook_id = $1 ELSE user_id || '' = $5 AND webhook_id + 0 = $1 END
    AND status = $2 AND reached_ms >= $4 AND (reached_ms, seq) > ($4, $3) ORDER BY reached_ms, seq LIMIT 5000
), due AS (
    UPDATE deliveries SET status = 'pending', reason = NULL, retry_ms = $6, give_up_ms = $7 WHERE id = ANY(ARRAY(
        SELECT id FROM deliveries WHERE id = ANY(ARRAY(SELECT id FROM batch)) AND status || '' = $2
        AND last_error IS NOT NULL AND reason IS DISTINCT FROM 'closed' FOR UPDATE SKIP LOCKED))
    RETURNING closes_ms
)
SELECT (SELECT count(*) FROM due WHERE (closes_ms <= $6) IS NOT TRUE), reached_ms, seq
FROM batch ORDER BY reached_ms DESC, seq DESC LIMIT 1
