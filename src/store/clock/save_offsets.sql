INSERT INTO offsets (user_id, version, document, notes, off_real_time, expires_ms, stepping, clock)
SELECT * FROM unnest($1::text[], $2::bigint[], $3::text[], $4::text[], $5::bool[], $6::bigint[], $7::text[], $8::text[])
ON CONFLICT (user_id) DO UPDATE
SET version = excluded.version, document = excluded.document, notes = excluded.notes, clock = excluded.clock,
    off_real_time = excluded.off_real_time, expires_ms = excluded.expires_ms, stepping = excluded.stepping
