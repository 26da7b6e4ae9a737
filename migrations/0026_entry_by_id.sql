-- One entry, or no row. Asked for `id = $2`, Postgres may go through the whole timeline in `entries_by_score`, which
-- has the id too. Only the primary key gives this order. The planner writes the function into its caller.
CREATE FUNCTION entry_by_id(bigint, text)
RETURNS TABLE (place tid, at_ms bigint, document text, walls text) LANGUAGE sql STABLE AS $$
    SELECT ctid, at_ms, document, walls
    FROM (SELECT ctid, * FROM entries WHERE timeline_id = $1 AND id >= $2 COLLATE "C" ORDER BY id LIMIT 1) AS next
    WHERE id = $2 COLLATE "C"
$$;
