-- Up to $3 of the user $1's writes from before the version $2, newest first; with $5, only those that changed the
-- clock, which have an index of their own. Once they add up to $4 bytes, the rest have no `document`.
WITH page AS (
    (SELECT * FROM history WHERE NOT $5 AND user_id = $1 AND version < $2 ORDER BY version DESC LIMIT $3)
    UNION ALL
    (SELECT * FROM history WHERE $5 AND user_id = $1 AND version < $2 AND changes_clock ORDER BY version DESC LIMIT $3)
), sized AS (
    SELECT version, document, chunks, sum(bytes) OVER (ORDER BY version DESC) - bytes < $4 AS fits
    FROM page, LATERAL (SELECT octet_length(document) + coalesce(chunk_bytes, 0) AS bytes) AS size
)
SELECT version, CASE WHEN fits THEN document END AS document,
       CASE WHEN fits AND chunks IS NOT NULL THEN ARRAY(
           SELECT (SELECT content FROM chunks c WHERE c.user_id = $1 AND c.digest = wanted.digest)
           FROM unnest(sized.chunks) WITH ORDINALITY AS wanted (digest, place) ORDER BY place) END AS chunks
FROM sized ORDER BY version DESC
