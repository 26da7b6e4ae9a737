-- Of the timeline $2 of the user $1: plain entries after the score $3 and the id $4, and below the score $5.
-- They end at $6 of them, at $7 bytes, or with the first from the score $8 on.
-- With $9, also the schedule and the series from that score on, if those fit in $10 bytes.
SELECT ARRAY(SELECT document FROM (
                 SELECT document, lag(score) OVER rising AS score_before,
                        sum(octet_length(document)) OVER rising - octet_length(document) AS bytes_before
                 FROM entries WHERE timeline_id = t.id AND (score, id) > ($3, $4) AND score < $5
                 WINDOW rising AS (ORDER BY score, id ROWS UNBOUNDED PRECEDING) ORDER BY score, id LIMIT $6) AS page
             WHERE score_before IS NULL OR (score_before < $8 AND bytes_before < $7)) AS entries,
       ARRAY(SELECT document FROM entries WHERE timeline_id = t.id AND score >= $9 AND fits ORDER BY score) AS recurring,
       CASE WHEN fits AND coalesce(schedule, template) IS NOT NULL THEN document END AS scheduled_head,
       CASE WHEN fits THEN schedule END AS schedule,
       fits IS NOT FALSE AS fits
FROM timelines t, LATERAL (
    SELECT CASE WHEN $9::bigint IS NOT NULL
           THEN coalesce(sum(octet_length(document)), 0) + coalesce(octet_length(t.schedule), 0) <= $10 END AS fits
    FROM (SELECT document FROM entries WHERE timeline_id = t.id AND score >= $9 ORDER BY score) AS series) AS size
WHERE user_id = $1 AND ref_type = $2
