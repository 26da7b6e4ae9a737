-- The delivery that a stepping advance for the users $1 is waiting for: first any that went wrong. It waits
-- for those after the seq $2, and for two kinds of any age that are still in a queue. One that is withdrawn
-- may have a handler at work, and one with a window must not be overtaken by the clock.
WITH awaited AS (
    SELECT d.*, last_error IS NOT NULL AS went_wrong FROM unnest($1::text[]) AS wanted (user_id), LATERAL (
        SELECT * FROM deliveries WHERE user_id = wanted.user_id AND seq > $2
        AND status || '' IN ('pending', 'failed') AND reason IS DISTINCT FROM 'closed' ORDER BY seq) AS d
    UNION ALL
    SELECT d.*, false FROM queues q, LATERAL (
        SELECT * FROM deliveries WHERE user_id = q.user_id AND seq > q.after_seq AND seq <= q.last_seq AND webhook_id + 0 = q.webhook_id
        AND (reason = 'withdrawn' OR (status || '' = 'pending' AND retry_ms IS NULL AND window_end_ms IS NOT NULL))
        ORDER BY seq LIMIT 1) AS d
    WHERE q.user_id = ANY($1)
)
SELECT d.seq, d.id, w.name, d.body, d.status, d.reason, d.attempts, d.reached_ms, d.tried_ms, d.retry_ms, d.window_end_ms,
       d.date, d.last_status, d.last_error, d.last_reply, d.went_wrong
FROM awaited d JOIN webhooks w ON w.id = d.webhook_id ORDER BY NOT d.went_wrong, d.seq LIMIT 1
