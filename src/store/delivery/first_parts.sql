-- For each timeline of the users $1, the first $4 plain entries from that user's score in $2 on, the series
-- and the schedule. Plain entries end at the score $3, and a series has $5 added to its. A timeline above
-- $6 bytes is left for a statement of its own, as are all once the reply may have $7.
SELECT number, ref_type, bytes, is_read,
       ARRAY(SELECT document FROM entries WHERE timeline_id = t.id AND score >= start AND score < $3 AND is_read
             ORDER BY score, id LIMIT $4) AS entries,
       ARRAY(SELECT document FROM entries WHERE timeline_id = t.id AND score >= $5 + start AND is_read ORDER BY score) AS recurring,
       CASE WHEN is_read AND coalesce(schedule, template) IS NOT NULL THEN document END AS scheduled_head,
       CASE WHEN is_read THEN schedule END AS schedule
FROM (
    SELECT wanted.number, wanted.start, t.id, t.ref_type, t.document, t.schedule, t.template, bytes,
           bytes <= $6 AND sum(bytes) FILTER (WHERE bytes <= $6) OVER (ROWS UNBOUNDED PRECEDING) <= $7 AS is_read
    FROM unnest($1::text[], $2::bigint[]) WITH ORDINALITY AS wanted (user_id, start, number)
    JOIN timelines t ON t.user_id = ANY(ARRAY[wanted.user_id]),
    LATERAL (SELECT t.entry_bytes + octet_length(t.document) + coalesce(octet_length(t.schedule), 0) AS bytes) AS size
) AS t
