SET LOCAL lock_timeout = '2s';

-- `counter` is NULL unless an instance that wants another term has put a number there: its challenge.
-- 0.2 sets no challenge, and cannot read a NULL, so it too takes over only from instances that have left one unanswered.
ALTER TABLE cache_term ALTER COLUMN counter DROP NOT NULL;

-- Has a row from the start of a term until Postgres crashes, which empties every unlogged table.
CREATE UNLOGGED TABLE no_crash (is_only_row boolean PRIMARY KEY DEFAULT true CHECK (is_only_row));
