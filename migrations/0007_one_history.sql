-- `history` takes over the changes of clocks from `offset_history`.

-- A running 0.2 queues up behind this wait, so give up rather than wait for a backup to end.
SET LOCAL lock_timeout = '2s';
-- In the order that 0.2 writes them in, so that the two cannot deadlock.
LOCK offset_history, history;

-- Whether `offset/history` shows the row.
ALTER TABLE history ADD COLUMN changes_clock boolean NOT NULL DEFAULT false;

-- 0.1 recorded nothing else, so its rows are new here. The pattern takes a change apart by its
-- members' names, since a JSON operator would refuse a reason that holds \u0000.
INSERT INTO history (user_id, version, created_ms, changes_clock, document)
SELECT user_id, version, created_ms, true, regexp_replace(
    document,
    '^\{("at":"[^"]*"),("action":"\w*"),("caller":.*),"from":("[^"]*"),"to":("[^"]*"),("rate":.*),("version":\d*)\}$',
    '{\1,\3,"resource":"offset",\2,"before":{"reading":\4},"after":{\6,"reading":\5},\7}')
FROM offset_history
ON CONFLICT (user_id, version) DO UPDATE SET changes_clock = true;

CREATE INDEX history_of_clocks ON history (user_id, version) WHERE changes_clock;

-- Only a 0.2 that runs during the upgrade still uses the old table, so it is left for the next release to
-- drop, with this function. Until then a new row there marks its twin in `history`, and is deleted with it.
ALTER TABLE offset_history ADD FOREIGN KEY (user_id, version) REFERENCES history
    ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED;

CREATE FUNCTION mark_change_of_clock() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE history SET changes_clock = true WHERE user_id = NEW.user_id AND version = NEW.version;
    RETURN NULL;
END $$;

CREATE CONSTRAINT TRIGGER mark_change_of_clock AFTER INSERT ON offset_history
    DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION mark_change_of_clock();
