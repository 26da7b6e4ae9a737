-- Claims, for the sender $3 from $4 for $5 ms, as many ready queues of each webhook in $1 as $2 says.
-- Yields the first $6 jobs of each, or one row with no `seq`.
WITH claimed AS (
    UPDATE queues q SET holder = $3, ready_ms = $4 + $5
    FROM unnest($1::bigint[], $2::bigint[]) AS wanted (id, count),
         LATERAL (SELECT ctid FROM queues WHERE webhook_id = wanted.id AND ready_ms <= $4 AND settled_ms <= $4
                  ORDER BY ready_ms LIMIT wanted.count FOR UPDATE SKIP LOCKED) AS ready,
         set_config('synchronous_commit', 'off', true)
    WHERE q.ctid = ready.ctid RETURNING q.*
)
SELECT q.webhook_id, q.user_id, q.last_seq, d.seq, d.id, d.attempts, d.reached_ms, d.give_up_ms, d.closes_ms, d.body, $4 AS read_ms,
       ARRAY(SELECT version FROM webhooks ORDER BY version) AS webhook_versions
FROM claimed q LEFT JOIN LATERAL (
    SELECT * FROM deliveries WHERE user_id = q.user_id AND seq > q.after_seq AND seq <= q.last_seq
    AND webhook_id + 0 = q.webhook_id AND status || '' = 'pending' AND retry_ms IS NULL
    ORDER BY seq LIMIT $6) AS d ON true
ORDER BY q.user_id, q.webhook_id, d.seq
