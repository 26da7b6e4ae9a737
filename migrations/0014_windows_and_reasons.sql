SET LOCAL lock_timeout = '2s';

ALTER TABLE deliveries
    -- What the row is about, so that a write can find those that it cancels. `date` is the user's, and only
    -- a schedule item has one. All four are NULL in a row of 0.2, until a write has read its body.
    ADD COLUMN ref_type text COLLATE "C",
    ADD COLUMN entry_id text COLLATE "C",
    ADD COLUMN at_ms bigint,
    ADD COLUMN date text,
    -- The end of its window on the user's clock, and the real time at which that clock gets there, if it will.
    ADD COLUMN window_end_ms bigint,
    ADD COLUMN closes_ms bigint,
    -- Why it is `skipped` or `failed`.
    ADD COLUMN reason text COLLATE "C",
    -- 0.2 made an item's id from its instant. For such a row, this is the id that its date gives.
    ADD COLUMN same_as text COLLATE "C";

UPDATE deliveries SET reason = CASE
    WHEN last_status = 410 OR last_error LIKE 'the webhook is disabled%' THEN 'disabled'
    WHEN last_error LIKE 'the user''s backlog is full%' THEN 'backlog_full'
    ELSE 'too_late' END
WHERE status IN ('failed', 'skipped');

-- An item's `until` is a window now. The body is cut as text, since a JSON operator would refuse one that
-- holds \u0000. Where the user is off real time, the next write works out when it closes.
WITH windows AS (
    SELECT id, body LIKE '%,"shifted":true}}' AS is_shifted,
           substring(body FROM '^\{"type":"entry.due","timestamp":"[^"]*","data":\{"id":"(?:[^"\\]|\\.)*","at":"[^"]*","until":"([^"]*)"') AS until
    FROM deliveries WHERE status IN ('pending', 'failed')
    AND right(body, 1000) ~ ',"day":\d+,"refType":"[^"]*","userId":"(?:[^"\\]|\\.)*"(,"shifted":true)?\}\}$'
)
UPDATE deliveries SET window_end_ms = ms, closes_ms = CASE WHEN NOT is_shifted THEN ms END
FROM windows, LATERAL (SELECT (extract(epoch FROM until::timestamptz) * 1000)::bigint AS ms) AS window_end
WHERE deliveries.id = windows.id AND until IS NOT NULL;

DROP INDEX deliveries_pending, deliveries_by_age;
CREATE INDEX deliveries_waiting ON deliveries (user_id) WHERE status IN ('pending', 'failed');
-- A row is kept from the last of these on.
CREATE INDEX deliveries_by_last_use ON deliveries (greatest(reached_ms, tried_ms, closes_ms));
-- Only rows of 0.2 are in these two.
CREATE INDEX deliveries_to_identify ON deliveries (user_id, seq) WHERE ref_type IS NULL;
CREATE INDEX deliveries_by_same_as ON deliveries (same_as) WHERE same_as IS NOT NULL;
