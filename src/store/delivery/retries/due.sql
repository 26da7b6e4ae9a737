-- Up to $3 retries of each webhook in $1 that are due at $2. Also any that are marked as queued and have no queue,
-- which an instance of 0.2 can have deleted.
SELECT due.* FROM unnest($1::bigint[]) AS webhook (id), LATERAL (
    (SELECT id, user_id, webhook_id, reached_ms, seq FROM deliveries
     WHERE webhook_id = webhook.id AND retry_ms > 0 AND retry_ms <= $2 ORDER BY retry_ms LIMIT $3)
    UNION ALL
    SELECT * FROM (SELECT id, user_id, webhook_id, reached_ms, seq FROM deliveries
                   WHERE webhook_id = webhook.id AND retry_ms <= 0 ORDER BY retry_ms LIMIT $3) AS queued
    WHERE (SELECT true FROM queues WHERE user_id = queued.user_id AND webhook_id + 0 = queued.webhook_id) IS NULL) AS due
