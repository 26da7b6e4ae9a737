SET LOCAL lock_timeout = '2s';

CREATE INDEX offsets_held_by_a_step ON offsets (user_id) WHERE stepping IS NOT NULL;
