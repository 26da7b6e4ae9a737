-- All of the user $1 from one snapshot: a row for each timeline, or one with no `document`.
-- Timelines that add up to more than $2 bytes are not read. Each counts 32 more for its punctuation.
SELECT size.bytes, size.bytes <= $2 AS fits, $1::text AS user_id,
       c.version AS context_version, c.document AS context, c.notes AS held_day, c.earlier_zones,
       o.version AS offset_version, o.document AS offset, o.notes AS deadline, o.stepping,
       t.document, t.schedule,
       ARRAY(SELECT document FROM entries WHERE timeline_id = t.id ORDER BY at_ms, id) AS entries
FROM (SELECT coalesce(sum(entry_bytes + octet_length(document) + coalesce(octet_length(schedule), 0) + 32), 0)::bigint AS bytes
      FROM timelines WHERE user_id = $1) AS size
LEFT JOIN contexts c ON c.user_id = $1
LEFT JOIN offsets o ON o.user_id = $1
LEFT JOIN timelines t ON t.user_id = $1 AND size.bytes <= $2
ORDER BY t.ref_type
