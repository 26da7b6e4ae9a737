-- Deletes those of the sender $4's queues ($1, $2) that are empty once dealt with through the seqs $3,
-- and saves how the attempts went ($5 to $12). Yields how many queues it deleted.
WITH emptied AS (
    DELETE FROM queues q USING unnest($1::text[], $2::bigint[], $3::bigint[]) AS done (user_id, webhook_id, seq)
    WHERE q.user_id = done.user_id AND q.webhook_id + 0 = done.webhook_id
    AND q.holder = $4 AND q.last_seq <= done.seq RETURNING 1
), recorded AS (
    UPDATE deliveries d SET status = new.status, retry_ms = new.retry_ms,
        attempts = d.attempts + (new.tried_ms IS NOT NULL)::int, tried_ms = coalesce(new.tried_ms, d.tried_ms),
        last_status = new.last_status, last_error = new.last_error, last_reply = new.last_reply
    FROM unnest($5::text[], $6::bigint[], $7::text[], $8::bigint[], $9::bigint[], $10::int[], $11::text[], $12::text[])
         AS new (user_id, seq, status, retry_ms, tried_ms, last_status, last_error, last_reply)
    WHERE d.user_id = new.user_id AND d.seq = new.seq AND d.status <> 'delivered'
)
SELECT (SELECT count(*) FROM emptied) FROM set_config('synchronous_commit', 'off', true)
