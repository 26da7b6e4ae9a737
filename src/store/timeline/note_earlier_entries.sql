-- Notes what the entries $2 of the timeline $1 are, under the latest version for which a reply is kept. If one is
-- noted there already, that is what the reply showed, and it lasts as long as the latest such reply.
INSERT INTO earlier_entries (user_id, timeline_id, version, id, at_ms, document, created_ms)
SELECT kept.user_id, $1, kept.version, changing.id, e.at_ms, e.document, kept.created_ms
FROM (SELECT user_id, version, created_ms FROM idempotency WHERE timeline_id = $1
      ORDER BY version DESC, created_ms DESC LIMIT 1) AS kept
CROSS JOIN unnest($2::text[]) AS changing (id)
LEFT JOIN entry_by_id($1, changing.id) AS e ON true
ON CONFLICT (user_id, timeline_id, version, id) DO UPDATE SET created_ms = excluded.created_ms
    WHERE earlier_entries.created_ms < excluded.created_ms
