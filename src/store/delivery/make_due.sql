-- Takes a batch of the webhook $1's deliveries with the status $2 that went wrong, after the seq $3,
-- reached since $4 and perhaps of the user $5 alone. They are tried again at $6, and until $7.
-- Those that have closed are not counted, since the sender only marks them as such.
WITH batch AS (
    SELECT id, seq, closes_ms FROM deliveries
    WHERE webhook_id = $1 AND status = $2 AND seq > $3 AND reached_ms >= $4 AND ($5::text IS NULL OR user_id = $5)
    AND last_error IS NOT NULL AND reason IS DISTINCT FROM 'closed' ORDER BY seq LIMIT 5000 FOR UPDATE SKIP LOCKED
), due AS (
    UPDATE deliveries SET status = 'pending', reason = NULL, retry_ms = $6, give_up_ms = $7
    WHERE id = ANY(ARRAY(SELECT id FROM batch))
)
SELECT count(*) FILTER (WHERE (closes_ms <= $6) IS NOT TRUE), max(seq) AS last_seq FROM batch
