SET LOCAL lock_timeout = '2s';

-- A large reply is in `outline` and `chunks`, without the entries of `timeline_id`. Its `document` is NULL,
-- so that an older release fails on it and does not give a part of it for the whole.
ALTER TABLE idempotency ALTER COLUMN document DROP NOT NULL,
    ADD COLUMN outline text, ADD COLUMN chunks bytea[], ADD COLUMN timeline_id bigint;
CREATE INDEX idempotency_by_timeline ON idempotency (timeline_id, version) WHERE timeline_id IS NOT NULL;
