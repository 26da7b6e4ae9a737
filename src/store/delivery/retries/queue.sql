-- Puts the deliveries $1 in their queues again, from $2 on. With $3, that includes failed ones, and each is tried
-- until then. Yields how many, without those that have closed, since the sender only marks them as such.
--
-- It gives way to a write that holds a queue, since the sender may be waiting for the others that it has locked.
-- A new queue has no first attempts. Any that a write adds will have a higher seq than the user's last.
WITH named AS MATERIALIZED (
    -- Apart, or Postgres may go through the whole primary key to have them in the order of their users.
    SELECT user_id, webhook_id FROM deliveries WHERE id = ANY($1)
), woken AS (
    INSERT INTO queues (user_id, webhook_id, after_seq, last_seq, ready_ms, settled_ms, is_long, has_retries)
    SELECT user_id, webhook_id, last.seq, last.seq, $2, 0, true, true
    FROM (SELECT DISTINCT user_id, webhook_id FROM named) AS queue,
         LATERAL (SELECT seq FROM deliveries WHERE user_id = queue.user_id ORDER BY seq DESC LIMIT 1) AS last,
         set_config('lock_timeout', '100ms', true)
    ORDER BY user_id, webhook_id
    ON CONFLICT (user_id, webhook_id) DO UPDATE SET has_retries = true
    RETURNING 1
), queued AS (
    UPDATE deliveries SET status = 'pending', reason = NULL, retry_ms = 0, give_up_ms = coalesce($3, give_up_ms)
    WHERE id = ANY(ARRAY(
        SELECT id FROM deliveries WHERE id = ANY($1) AND (SELECT count(*) FROM woken) > 0
        AND (retry_ms + 0 IS NOT NULL OR (status || '' = 'failed' AND reason IS DISTINCT FROM 'closed' AND $3::bigint IS NOT NULL))
        FOR UPDATE SKIP LOCKED))
    RETURNING closes_ms
)
SELECT count(*) FROM queued WHERE (closes_ms <= $2) IS NOT TRUE
