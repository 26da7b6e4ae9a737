-- Deletes those of the sender $4's queues ($1, $2) that are empty once dealt with through the seqs $3,
-- and saves how the attempts went ($5 to $14). Yields how many queues it deleted.
--
-- A write may have withdrawn a row during its attempt, or queued it anew under another seq. Only a 2xx
-- overrules that. A write locks its rows in another order, so this gives way before Postgres would fail either.
WITH emptied AS (
    DELETE FROM queues q USING unnest($1::text[], $2::bigint[], $3::bigint[]) AS done (user_id, webhook_id, seq)
    WHERE q.user_id = ANY(ARRAY[done.user_id]) AND q.webhook_id + 0 = done.webhook_id
    AND q.holder = $4 AND q.last_seq <= done.seq AND NOT q.has_retries RETURNING 1
), recorded AS (
    UPDATE deliveries d SET
        status = CASE WHEN d.status = 'pending' OR new.status = 'delivered' THEN new.status ELSE d.status END,
        reason = CASE WHEN d.status = 'pending' OR new.status = 'delivered' THEN new.reason ELSE d.reason END,
        retry_ms = CASE WHEN d.status = 'pending' THEN new.retry_ms END,
        not_before_ms = new.not_before_ms,
        attempts = CASE WHEN new.retry_ms = 0 THEN greatest(d.attempts, 1) -- Held back.
                        ELSE d.attempts + (new.tried_ms IS NOT NULL AND new.tried_ms IS DISTINCT FROM d.tried_ms)::int END,
        tried_ms = coalesce(new.tried_ms, d.tried_ms),
        last_status = CASE WHEN new.tried_ms IS NULL THEN d.last_status ELSE new.last_status END,
        last_reply = CASE WHEN new.tried_ms IS NULL THEN d.last_reply ELSE new.last_reply END,
        last_error = CASE WHEN d.status = 'pending' OR new.status = 'delivered' THEN new.last_error ELSE d.last_error END
    FROM unnest($5::text[], $6::bigint[], $7::text[], $8::text[], $9::bigint[], $10::bigint[], $11::int[], $12::text[], $13::text[], $14::bigint[])
         AS new (id, seq, status, reason, retry_ms, tried_ms, last_status, last_error, last_reply, not_before_ms)
    WHERE d.id = ANY(ARRAY[new.id]) AND d.status <> 'delivered' AND (d.seq = new.seq OR new.status = 'delivered')
)
SELECT (SELECT count(*) FROM emptied)
FROM set_config('synchronous_commit', 'off', true) AS unflushed, set_config('lock_timeout', '100ms', true) AS giving_way
