INSERT INTO entries AS e (timeline_id, id, at_ms, score, document, walls)
SELECT $1, * FROM unnest($2::text[], $3::bigint[], $4::bigint[], $5::text[], $6::text[])
ON CONFLICT (timeline_id, id) DO UPDATE
SET at_ms = excluded.at_ms, score = excluded.score, document = excluded.document, walls = excluded.walls
WHERE (e.score, e.document, e.walls) IS DISTINCT FROM (excluded.score, excluded.document, excluded.walls)
