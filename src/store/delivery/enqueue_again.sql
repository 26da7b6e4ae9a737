-- Puts what went wrong for the users $1 after the seq $2 back in its queues, to be tried until at least $3.
-- As with any retry, the earlier ones that wait go with it.
WITH again AS (
    SELECT id, nextval('versions') AS new_seq FROM (
        SELECT d.id FROM unnest($1::text[]) AS wanted (user_id),
        LATERAL (SELECT * FROM deliveries WHERE user_id = wanted.user_id AND seq > $2 ORDER BY seq) AS d
        WHERE retry_ms IS NOT NULL OR (status = 'failed' AND reason IS DISTINCT FROM 'closed') ORDER BY seq) AS undelivered
), added AS (
    UPDATE deliveries d SET seq = again.new_seq, status = 'pending', reason = NULL, retry_ms = NULL,
        last_error = NULL, last_reply = NULL, give_up_ms = greatest(give_up_ms, $3)
    FROM again WHERE d.id = ANY(ARRAY[again.id]) AND d.status <> 'delivered'
    RETURNING d.user_id, d.webhook_id, d.seq
), taken_along AS (
    UPDATE deliveries SET retry_ms = 0 WHERE retry_ms + 0 > 0 AND id = ANY(ARRAY(
        SELECT id FROM (SELECT DISTINCT user_id, webhook_id FROM added) AS queue, LATERAL (
            SELECT id, seq FROM deliveries WHERE user_id || '' = queue.user_id AND webhook_id + 0 = queue.webhook_id
            AND status = 'pending' ORDER BY reached_ms DESC, seq DESC LIMIT $4) AS latest
        WHERE seq <= $2))
)
INSERT INTO queues (user_id, webhook_id, after_seq, last_seq, ready_ms, settled_ms)
SELECT user_id, webhook_id, min(seq) - 1, max(seq), 0, 0 FROM added
GROUP BY user_id, webhook_id ORDER BY user_id, webhook_id
ON CONFLICT (user_id, webhook_id) DO UPDATE SET last_seq = excluded.last_seq, has_retries = true
