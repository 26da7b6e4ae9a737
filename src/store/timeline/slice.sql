-- Up to $7 plain entries of the timeline $2 of the user $1, from the score $4 and the id $5 towards the score $6,
-- which rises if $3. With $9, only those that end after it. The series are those from the score $8 on.
SELECT version, updated_ms, schedule,
       CASE WHEN coalesce(schedule, template) IS NOT NULL THEN document END AS scheduled_head,
       ARRAY(SELECT document FROM entries WHERE timeline_id = t.id AND score >= $8 ORDER BY score) AS recurring,
       CASE WHEN $3 AND $9::text IS NULL THEN ARRAY(
                SELECT document FROM entries WHERE timeline_id = t.id
                AND (score, id) > ($4, $5) AND score < $6 ORDER BY score, id LIMIT $7)
            WHEN $3 THEN ARRAY(
                SELECT document FROM entries WHERE timeline_id = t.id AND entry_until(document) COLLATE "C" > $9
                AND (score + 0, id) > ($4, $5) AND score + 0 < $6 ORDER BY score + 0, id LIMIT $7)
            WHEN $9 IS NULL THEN ARRAY(
                SELECT document FROM entries WHERE timeline_id = t.id
                AND (score, id) < ($4, $5) AND score >= $6 ORDER BY score DESC, id DESC LIMIT $7)
            ELSE ARRAY(
                SELECT document FROM entries WHERE timeline_id = t.id AND entry_until(document) COLLATE "C" > $9
                AND (score + 0, id) < ($4, $5) AND score + 0 >= $6 ORDER BY score + 0 DESC, id DESC LIMIT $7)
       END AS entries
FROM timelines t WHERE user_id = $1 AND ref_type = $2
