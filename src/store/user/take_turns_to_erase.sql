-- Takes the lock $2 if the user $1 has lately shared a clock, or their token has written to others. Two such
-- erases change each other's rows, and side by side they could deadlock. Any other erase waits for none.
SELECT pg_advisory_xact_lock($2)
WHERE EXISTS (SELECT FROM history WHERE token_user = $1)
   OR EXISTS (SELECT FROM (SELECT created_ms, version FROM history WHERE user_id = $1 AND changes_clock
                           ORDER BY version DESC LIMIT 1000) AS own,
                          LATERAL (SELECT FROM history WHERE (created_ms, version) = (own.created_ms, own.version)
                                   AND user_id <> $1 LIMIT 1) AS shared)
