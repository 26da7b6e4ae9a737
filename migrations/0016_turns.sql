SET LOCAL lock_timeout = '2s';

ALTER TABLE watermarks
    -- NULL for a user in the collector's front line. One in its back line gets no turn before this real time.
    ADD COLUMN turn_ms bigint,
    -- JSON: where the last turn ran out of room, if it did.
    ADD COLUMN place text;

CREATE INDEX watermarks_by_turn ON watermarks (greatest(wake_ms, turn_ms)) WHERE wake_ms IS NOT NULL AND turn_ms IS NOT NULL;
ANALYZE watermarks (turn_ms);
