-- Claims, for the sender $4 from $5 for $6 ms, as many ready queues of each webhook in $1 and kind in $2 as $3 says.
-- Yields the first $7 jobs of each, ending early at $8 bytes, or one row with no `seq`. A user's rows for other
-- webhooks lie in between, so it looks no further than `seen_seq`, which is $9 rows on.
WITH claimed AS (
    UPDATE queues q SET holder = $4, ready_ms = $5 + $6
    FROM unnest($1::bigint[], $2::bool[], $3::bigint[]) AS wanted (id, is_long, count),
         LATERAL (SELECT ctid FROM queues WHERE webhook_id = wanted.id AND is_long = wanted.is_long
                  AND ready_ms <= $5 AND settled_ms <= $5
                  ORDER BY ready_ms LIMIT wanted.count FOR UPDATE SKIP LOCKED) AS ready,
         set_config('synchronous_commit', 'off', true)
    WHERE q.ctid = ready.ctid
    RETURNING q.*, least(q.last_seq, CASE WHEN q.last_seq - q.after_seq > $9 THEN (
        SELECT seq FROM deliveries WHERE user_id = q.user_id AND seq > q.after_seq ORDER BY seq OFFSET $9 LIMIT 1) END) AS seen_seq
)
SELECT q.webhook_id, q.user_id, q.is_long, q.last_seq, q.seen_seq,
       d.seq, d.id, d.attempts, d.reached_ms, d.give_up_ms, d.closes_ms, d.body, $5 AS read_ms,
       ARRAY(SELECT version FROM webhooks ORDER BY version) AS webhook_versions
FROM claimed q LEFT JOIN LATERAL (
    SELECT *, sum(octet_length(body)) OVER (ORDER BY seq ROWS UNBOUNDED PRECEDING) - octet_length(body) AS bytes_before
    FROM deliveries WHERE user_id = q.user_id AND seq > q.after_seq AND seq <= q.seen_seq
    AND webhook_id + 0 = q.webhook_id AND status || '' = 'pending' AND retry_ms IS NULL
    ORDER BY seq LIMIT $7) AS d ON d.bytes_before < $8
ORDER BY q.user_id, q.webhook_id, d.seq
