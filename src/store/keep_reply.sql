-- Keeps $5, or else the outline $7 and the chunks $8, under the user $1's key $2. With $9, the reply also has the
-- entries of that timeline.
INSERT INTO idempotency (user_id, key, fingerprint, version, document, created_ms, outline, chunks, timeline_id)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, (SELECT id FROM timelines WHERE user_id = $1 AND ref_type = $9))
ON CONFLICT (user_id, key) DO UPDATE
SET fingerprint = $3, version = $4, document = $5, created_ms = $6, outline = $7, chunks = $8,
    timeline_id = excluded.timeline_id
