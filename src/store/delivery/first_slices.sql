-- For each timeline of the users $1, the first $4 plain entries from that user's score in $2 on. Plain
-- entries end at the score $3, and a series has $5 added to its. The series and schedule of a
-- timeline above $6 bytes are left for a statement of its own.
SELECT wanted.number, t.ref_type, size.is_large,
       ARRAY(SELECT document FROM entries WHERE timeline_id = t.id AND score >= wanted.start AND score < $3
             ORDER BY score, id LIMIT $4) AS entries,
       ARRAY(SELECT document FROM entries WHERE timeline_id = t.id AND score >= $5 + wanted.start
             AND NOT size.is_large) AS recurring,
       CASE WHEN NOT size.is_large AND coalesce(t.schedule, t.template) IS NOT NULL THEN t.document END AS scheduled_head,
       CASE WHEN NOT size.is_large THEN t.schedule END AS schedule
FROM unnest($1::text[], $2::bigint[]) WITH ORDINALITY AS wanted (user_id, start, number)
JOIN timelines t ON t.user_id = wanted.user_id,
LATERAL (SELECT t.entry_bytes + coalesce(octet_length(t.schedule), 0) > $6 AS is_large) AS size
