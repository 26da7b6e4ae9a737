INSERT INTO watermarks (user_id, collected_ms, epoch, wake_ms, may_travel, turn_ms, place, is_fast)
SELECT * FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::bigint[], $5::bool[], $6::bigint[], $7::text[], $8::bool[])
ON CONFLICT (user_id) DO UPDATE
SET collected_ms = excluded.collected_ms, epoch = excluded.epoch, wake_ms = excluded.wake_ms, may_travel = excluded.may_travel,
    turn_ms = excluded.turn_ms, place = excluded.place, is_fast = excluded.is_fast
