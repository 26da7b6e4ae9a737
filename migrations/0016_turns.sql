SET LOCAL lock_timeout = '2s';

ALTER TABLE watermarks
    -- NULL for a user in the collector's ordinary line. Any other gets no turn before this real time.
    ADD COLUMN turn_ms bigint,
    -- Whether that other line is the one of fast clocks, or the one of heavy users.
    ADD COLUMN is_fast boolean NOT NULL DEFAULT false,
    -- JSON: where the last turn ran out of room, if it did.
    ADD COLUMN place text;

CREATE INDEX watermarks_by_turn ON watermarks (is_fast, greatest(wake_ms, turn_ms))
WHERE wake_ms IS NOT NULL AND turn_ms IS NOT NULL;
ANALYZE watermarks (turn_ms);
