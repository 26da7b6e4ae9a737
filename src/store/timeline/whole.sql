-- The timeline $2 of the user $1, with no schedule or entries if they have over $4 bytes. A user's timelines
-- are cached, smallest first, only while they add up to at most $3 bytes, so that no user can take the cache.
SELECT bytes, document, CASE WHEN bytes <= $4 THEN schedule END AS schedule,
       greatest(revised_s, updated_ms / 1000) * 1000 AS revised,
       ARRAY(SELECT document FROM entries WHERE timeline_id = t.id AND bytes <= $4 ORDER BY at_ms, id) AS entries,
       (SELECT sum(entry_bytes + coalesce(octet_length(schedule), 0)) FROM timelines
        WHERE user_id = t.user_id AND (entry_bytes, ref_type) <= (t.entry_bytes, t.ref_type)) > $3 AS skips_cache
FROM timelines t, LATERAL (SELECT (entry_bytes + coalesce(octet_length(schedule), 0))::bigint AS bytes) AS size
WHERE user_id = $1 AND ref_type = $2
