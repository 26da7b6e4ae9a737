SET LOCAL lock_timeout = '2s';

-- The transaction that added the row, by which a sweep finds what was committed since the last.
ALTER TABLE outbox ADD COLUMN xact bigint NOT NULL DEFAULT 0;
ALTER TABLE outbox ALTER COLUMN xact SET DEFAULT pg_current_xact_id()::text::bigint;
CREATE INDEX outbox_by_xact ON outbox (xact);
