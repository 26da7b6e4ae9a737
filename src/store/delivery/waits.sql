-- Since when something has waited to be sent, and to be collected in each line. No row if there is no webhook.
SELECT (SELECT d.reached_ms
        FROM (SELECT * FROM queues WHERE webhook_id IN (SELECT id FROM webhooks) AND after_seq < last_seq ORDER BY after_seq LIMIT 1) AS q,
        LATERAL (SELECT reached_ms FROM deliveries WHERE user_id = q.user_id AND seq > q.after_seq AND seq <= q.last_seq
                 AND webhook_id + 0 = q.webhook_id AND status || '' = 'pending' AND attempts = 0
                 ORDER BY seq LIMIT 1) AS d) AS queued,
       (SELECT wake_ms FROM watermarks WHERE wake_ms IS NOT NULL AND turn_ms IS NULL ORDER BY 1 LIMIT 1) AS ordinary, heavy, fast
FROM (SELECT min(wake_ms) FILTER (WHERE NOT is_fast) AS heavy, min(wake_ms) FILTER (WHERE is_fast) AS fast
      FROM watermarks WHERE wake_ms IS NOT NULL AND turn_ms IS NOT NULL) AS other_lines
WHERE EXISTS (SELECT FROM webhooks)
