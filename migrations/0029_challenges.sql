SET LOCAL lock_timeout = '2s';

-- `counter` is NULL unless an instance that wants another term has put a number there: its challenge.
-- 0.2 sets no challenge, and cannot read a NULL, so it too takes over only from instances that have left one unanswered.
ALTER TABLE cache_term ALTER COLUMN counter DROP NOT NULL;

-- Has a row until Postgres crashes, which empties every unlogged table. It has no key, since an instance may add
-- a row in the middle of a restore, which would then fail to make the key.
CREATE UNLOGGED TABLE no_crash (since timestamptz NOT NULL DEFAULT now());
INSERT INTO no_crash DEFAULT VALUES;
