-- Gives the waiting rows $1 their new windows ($3, $4) and bodies ($5), and withdraws those that $2 marks,
-- in the words $6. Yields the webhook of each that it withdrew.
WITH linked AS MATERIALIZED (
    SELECT same_as, min(id) AS id FROM deliveries WHERE same_as = ANY($1) GROUP BY same_as
), revised AS (
    UPDATE deliveries d SET window_end_ms = new.window_end_ms, closes_ms = new.closes_ms, body = coalesce(new.body, d.body),
        status = CASE WHEN is_withdrawn THEN 'skipped' ELSE status END,
        reason = CASE WHEN is_withdrawn THEN 'withdrawn' ELSE reason END,
        retry_ms = CASE WHEN NOT is_withdrawn THEN retry_ms END,
        last_error = CASE WHEN is_withdrawn THEN $6 ELSE last_error END
    FROM unnest($1::text[], $2::bool[], $3::bigint[], $4::bigint[], $5::text[]) AS new (id, is_withdrawn, window_end_ms, closes_ms, body)
    LEFT JOIN linked ON linked.same_as = new.id
    WHERE d.id = ANY(ARRAY[coalesce(linked.id, new.id)]) AND d.status || '' IN ('pending', 'failed')
    RETURNING d.webhook_id, is_withdrawn
)
SELECT webhook_id FROM revised WHERE is_withdrawn
