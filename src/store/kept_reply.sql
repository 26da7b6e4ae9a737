-- What is kept under the user $1's key $2, if it was stored after $3.
SELECT fingerprint, version, document, outline, timeline_id,
       ARRAY(SELECT (SELECT content FROM chunks c WHERE c.user_id = $1 AND c.digest = wanted.digest)
             FROM unnest(i.chunks) WITH ORDINALITY AS wanted (digest, place) ORDER BY place) AS chunks
FROM idempotency i WHERE user_id = $1 AND key = $2 AND created_ms + 0 > $3
