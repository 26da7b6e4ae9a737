-- Of the timeline $2 of the user $1: its schedule if $3, the entries with the ids $4, and the entries that
-- can start from the reading $5 through $6, unless those are NULL. A series has $7 added to its score.
SELECT CASE WHEN $3 AND coalesce(schedule, template) IS NOT NULL THEN document END AS scheduled_head,
       CASE WHEN $3 THEN schedule END AS schedule,
       ARRAY(SELECT document FROM unnest($4::text[]) AS named (id), entry_by_id(t.id, named.id)
             UNION ALL
             (SELECT document FROM entries WHERE timeline_id = t.id AND score BETWEEN $5 AND $6 ORDER BY score)
             UNION ALL
             (SELECT document FROM entries WHERE timeline_id = t.id AND score >= $5 + $7 ORDER BY score)) AS entries
FROM timelines t WHERE user_id = $1 AND ref_type = $2
