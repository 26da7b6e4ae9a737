-- The entries that the timeline $2 of the user $1 had at the version $3. Each is as it was first noted from
-- then on, or else as it is now.
SELECT ARRAY(
    SELECT document FROM (
        SELECT DISTINCT ON (id) id, at_ms, document FROM (
            SELECT id, at_ms, document, version FROM earlier_entries WHERE user_id = $1 AND timeline_id = $2 AND version >= $3
            UNION ALL
            SELECT id, at_ms, document, NULL FROM entries WHERE timeline_id = $2
        ) AS known ORDER BY id, version NULLS LAST
    ) AS then_known WHERE document IS NOT NULL ORDER BY at_ms, id)
