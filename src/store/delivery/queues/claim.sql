-- Claims, for the sender $4 from $5 for $6 ms, as many ready queues of each webhook in $1 and lane in $2 as $3 says.
-- Yields the first $7 jobs of each, retries first and ending early at $8 bytes, or one row with no `seq`. A user's rows
-- for other webhooks lie between the first attempts, so it looks no further than `seen_seq`, which is $9 rows on.
WITH wanted AS (
    SELECT * FROM unnest($1::bigint[], $2::text[], $3::bigint[]) AS wanted (id, lane, count)
), stepping AS (
    SELECT user_id FROM offsets WHERE stepping IS NOT NULL
), ready AS (
    SELECT in_line.ctid FROM wanted, LATERAL (
        SELECT ctid FROM queues WHERE webhook_id = wanted.id AND is_long = (wanted.lane = 'long') AND ready_ms <= $5 AND settled_ms <= $5
        ORDER BY ready_ms LIMIT wanted.count FOR UPDATE SKIP LOCKED) AS in_line
    WHERE wanted.lane <> 'stepping'
    UNION ALL
    SELECT awaited.ctid FROM wanted, LATERAL (
        SELECT ctid FROM queues WHERE user_id = ANY(ARRAY(TABLE stepping)) AND webhook_id + 0 = wanted.id AND ready_ms + 0 <= $5 AND settled_ms <= $5
        LIMIT wanted.count FOR UPDATE SKIP LOCKED) AS awaited
    WHERE wanted.lane = 'stepping'
), claimed AS (
    UPDATE queues q SET holder = $4, ready_ms = $5 + $6, has_retries = false
    FROM set_config('synchronous_commit', 'off', true)
    WHERE q.ctid = ANY(ARRAY(TABLE ready))
    RETURNING q.*, least(q.last_seq, CASE WHEN q.last_seq - q.after_seq > $9 THEN (
        SELECT seq FROM deliveries WHERE user_id = q.user_id AND seq > q.after_seq ORDER BY seq OFFSET $9 LIMIT 1) END) AS seen_seq
)
SELECT q.webhook_id, q.user_id, q.is_long, q.user_id = ANY(ARRAY(TABLE stepping)) AS is_stepping, q.last_seq, q.seen_seq,
       d.seq, d.is_retry, d.id, d.attempts, d.reached_ms, d.give_up_ms, d.closes_ms, d.body, $5 AS read_ms,
       ARRAY(SELECT version FROM webhooks ORDER BY version) AS webhook_versions
FROM claimed q LEFT JOIN LATERAL (
    SELECT *, sum(octet_length(body)) OVER (ORDER BY NOT is_retry, seq ROWS UNBOUNDED PRECEDING) - octet_length(body) AS bytes_before
    FROM ((SELECT true AS is_retry, seq, id, attempts, reached_ms, give_up_ms, closes_ms, body FROM deliveries
           WHERE user_id = q.user_id AND webhook_id = q.webhook_id AND retry_ms = 0 ORDER BY seq LIMIT $7)
          UNION ALL
          (SELECT false, seq, id, attempts, reached_ms, give_up_ms, closes_ms, body FROM deliveries
           WHERE user_id = q.user_id AND seq > q.after_seq AND seq <= q.seen_seq
           AND webhook_id + 0 = q.webhook_id AND status || '' = 'pending' AND retry_ms IS NULL ORDER BY seq LIMIT $7)) AS jobs
    ORDER BY NOT is_retry, seq LIMIT $7) AS d ON d.bytes_before < $8
ORDER BY q.user_id, q.webhook_id, NOT d.is_retry, d.seq
