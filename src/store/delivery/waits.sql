-- What waits to be collected or sent, on all instances together. No row if there is no webhook.
SELECT (SELECT count(*) FROM (
            SELECT FROM webhooks w, LATERAL (
                SELECT FROM deliveries WHERE webhook_id = w.id AND status = 'pending' LIMIT 1000000) AS of_one
            LIMIT 1000000) AS pending) AS pending,
       (SELECT d.reached_ms
        FROM (SELECT * FROM queues WHERE webhook_id IN (SELECT id FROM webhooks) ORDER BY after_seq LIMIT 1) AS q,
        LATERAL (SELECT reached_ms FROM deliveries WHERE user_id = q.user_id AND seq > q.after_seq AND seq <= q.last_seq
                 AND webhook_id + 0 = q.webhook_id AND status || '' = 'pending' AND attempts = 0
                 ORDER BY seq LIMIT 1) AS d) AS queued_since,
       (SELECT min(wake_ms) FROM watermarks WHERE turn_ms IS NULL) AS front_due,
       (SELECT min(wake_ms + 0) FROM watermarks WHERE wake_ms IS NOT NULL AND turn_ms IS NOT NULL) AS back_due
WHERE EXISTS (SELECT FROM webhooks)
