-- What goes in the index of the timeline $2 of the user $1, from one snapshot: a row with no `id` for the
-- timeline itself, and one for each entry. Only a plain entry, whose score is below $3, has its `until`.
SELECT NULL AS id, version, updated_ms, schedule, 0::bigint AS score, NULL AS until,
       CASE WHEN coalesce(schedule, template) IS NOT NULL THEN document END AS document
FROM timelines WHERE user_id = $1 AND ref_type = $2
UNION ALL
SELECT e.id, 0, 0, NULL, e.score, CASE WHEN e.score < $3 THEN entry_until(e.document) END, e.document
FROM entries e WHERE timeline_id = (SELECT id FROM timelines WHERE user_id = $1 AND ref_type = $2)
