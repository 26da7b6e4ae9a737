-- Saves watermarks ($1 to $4) and new deliveries ($5 to $11). Those that are pending go at the ends of
-- their queues, which are locked in the order that the sender locks them in.
WITH marked AS (
    INSERT INTO watermarks (user_id, collected_ms, epoch, wake_ms)
    SELECT * FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::bigint[])
    ON CONFLICT (user_id) DO UPDATE
    SET collected_ms = excluded.collected_ms, epoch = excluded.epoch, wake_ms = excluded.wake_ms
), added AS (
    INSERT INTO deliveries (user_id, webhook_id, id, reached_ms, give_up_ms, last_error, body, seq, status)
    SELECT *, nextval('versions'), CASE WHEN error IS NULL THEN 'pending' ELSE 'skipped' END
    FROM unnest($5::text[], $6::bigint[], $7::text[], $8::bigint[], $9::bigint[], $10::text[], $11::text[])
         AS new (user_id, webhook_id, id, reached_ms, give_up_ms, error, body)
    ON CONFLICT (id) DO NOTHING RETURNING user_id, webhook_id, seq, status
)
INSERT INTO queues (user_id, webhook_id, after_seq, last_seq, ready_ms, settled_ms)
SELECT user_id, webhook_id, min(seq) - 1, max(seq), coalesce($12, 0::bigint), coalesce($13, 0::bigint) FROM added
WHERE status = 'pending' GROUP BY user_id, webhook_id ORDER BY user_id, webhook_id
ON CONFLICT (user_id, webhook_id) DO UPDATE
SET last_seq = excluded.last_seq, settled_ms = greatest(queues.settled_ms, excluded.settled_ms)
