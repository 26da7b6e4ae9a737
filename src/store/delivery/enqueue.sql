-- Saves new deliveries ($1 to $14). Those that are pending go at the ends of their queues ($15, $16), which
-- are locked in the order that the sender locks them in.
--
-- An occurrence has one row. A new one takes the place of one that was skipped, and of one that failed if
-- it is to be sent. One that is `unlistable` stays, since it says from when. Yields the ids of the rest, which were not saved.
WITH linked AS MATERIALIZED (
    SELECT same_as, min(id) AS id FROM deliveries WHERE same_as = ANY($3::text[]) GROUP BY same_as
), added AS (
    INSERT INTO deliveries AS d (user_id, webhook_id, id, reached_ms, give_up_ms, reason, last_error, body,
                                 ref_type, entry_id, at_ms, date, window_end_ms, closes_ms, seq, status)
    SELECT user_id, webhook_id, coalesce((SELECT id FROM linked WHERE same_as = new.id), new.id), reached_ms, give_up_ms, reason, error, body,
           ref_type, entry_id, at_ms, date, window_end_ms, closes_ms,
           nextval('versions'), CASE WHEN reason IS NULL THEN 'pending' ELSE 'skipped' END
    FROM unnest($1::text[], $2::bigint[], $3::text[], $4::bigint[], $5::bigint[], $6::text[], $7::text[], $8::text[],
                $9::text[], $10::text[], $11::bigint[], $12::text[], $13::bigint[], $14::bigint[])
         AS new (user_id, webhook_id, id, reached_ms, give_up_ms, reason, error, body,
                 ref_type, entry_id, at_ms, date, window_end_ms, closes_ms)
    ON CONFLICT (id) DO UPDATE
    SET (reached_ms, give_up_ms, reason, last_error, body, ref_type, entry_id, at_ms, date, window_end_ms, closes_ms, seq)
      = (excluded.reached_ms, excluded.give_up_ms, excluded.reason, excluded.last_error, excluded.body, excluded.ref_type,
         excluded.entry_id, excluded.at_ms, excluded.date, excluded.window_end_ms, excluded.closes_ms, excluded.seq),
        status = CASE WHEN excluded.reason = 'closed' AND d.attempts > 0 THEN 'failed' ELSE excluded.status END,
        last_status = NULL, last_reply = NULL
    WHERE (d.status = 'skipped' AND d.reason IS DISTINCT FROM 'unlistable') OR (d.status = 'failed' AND excluded.status = 'pending')
    RETURNING user_id, webhook_id, coalesce(same_as, id) AS id, seq, status
), queued AS (
    INSERT INTO queues (user_id, webhook_id, after_seq, last_seq, ready_ms, settled_ms)
    SELECT user_id, webhook_id, min(seq) - 1, max(seq), coalesce($15, 0::bigint), coalesce($16, 0::bigint) FROM added
    WHERE status = 'pending' GROUP BY user_id, webhook_id ORDER BY user_id, webhook_id
    ON CONFLICT (user_id, webhook_id) DO UPDATE
    SET last_seq = excluded.last_seq, settled_ms = greatest(queues.settled_ms, excluded.settled_ms)
)
SELECT id FROM (SELECT unnest($3) AS id EXCEPT SELECT id FROM added) AS left_out
WHERE (SELECT count(*) FROM added) < cardinality($3)
