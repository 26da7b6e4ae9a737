SET LOCAL lock_timeout = '2s';

-- When the calendar export last changed, in seconds since 1970, if that is later than `updated_ms`.
-- Each change adds at least one, so it can be ahead of real time.
ALTER TABLE timelines ADD COLUMN revised_s bigint NOT NULL DEFAULT 0;

-- The same for a timeline that was deleted, until real time has passed it. A new one of that name goes on from there.
CREATE TABLE deleted_timelines (
    user_id   text COLLATE "C" NOT NULL,
    ref_type  text COLLATE "C" NOT NULL,
    revised_s bigint NOT NULL,
    PRIMARY KEY (user_id, ref_type)
);
