SET LOCAL lock_timeout = '2s';

ALTER TABLE deliveries
    -- What the row is about, so that a write can find those that it cancels. `date` is the user's, and only
    -- a schedule item has one. All four are NULL in a row of 0.2, which has this in its body alone.
    ADD COLUMN ref_type text COLLATE "C",
    ADD COLUMN entry_id text COLLATE "C",
    ADD COLUMN at_ms bigint,
    ADD COLUMN date text,
    -- The end of its window on the user's clock, and the real time at which that clock gets there, if it will.
    ADD COLUMN window_end_ms bigint,
    ADD COLUMN closes_ms bigint,
    -- Why it is `skipped` or `failed`.
    ADD COLUMN reason text COLLATE "C",
    -- 0.2 made an item's id from its instant. Once an edit has moved the item, this is the id that its date gives.
    ADD COLUMN same_as text COLLATE "C";

UPDATE deliveries SET reason = CASE
    WHEN last_status = 410 OR last_error LIKE 'the webhook is disabled%' THEN 'disabled'
    WHEN last_error LIKE 'the user''s backlog is full%' THEN 'backlog_full'
    ELSE 'too_late' END
WHERE status IN ('failed', 'skipped');

DROP INDEX deliveries_pending;
CREATE INDEX deliveries_waiting ON deliveries (user_id) WHERE status IN ('pending', 'failed');
CREATE INDEX deliveries_by_same_as ON deliveries (same_as) WHERE same_as IS NOT NULL;
