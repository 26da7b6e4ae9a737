-- The outbox rows of the transactions $2, and $3 of those from the transaction $1 on. It also yields the $1 and $2 from
-- which to go on: a transaction is either in this statement's snapshot, or open, or from the snapshot's xmax on.
WITH page AS (
    SELECT id, created_ms, xact FROM outbox WHERE xact >= $1 ORDER BY xact LIMIT $3
), found AS (
    SELECT id, created_ms FROM page UNION ALL SELECT id, created_ms FROM outbox WHERE xact = ANY($2)
), cut AS (
    SELECT max(xact) AS last FROM page HAVING count(*) = $3
)
SELECT ARRAY(SELECT id FROM found) AS ids, (SELECT min(created_ms) FROM found) AS oldest, EXISTS (TABLE cut) AS has_more,
       from_xact, ARRAY(SELECT open::text::bigint FROM pg_snapshot_xip(snapshot) AS open WHERE open::text::bigint < from_xact) AS open_xacts
FROM pg_current_snapshot() AS snapshot, least(pg_snapshot_xmax(snapshot)::text::bigint, (TABLE cut)) AS from_xact
