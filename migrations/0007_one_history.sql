-- `history` takes over the changes of clocks from `offset_history`.

-- In the order that a running 0.2 writes them in, so that the two cannot deadlock.
LOCK offset_history, history;

-- Whether `offset/history` shows the row. 0.2 leaves it NULL, and the document then decides.
ALTER TABLE history ADD COLUMN changes_clock boolean DEFAULT false;
ALTER TABLE history ALTER COLUMN changes_clock DROP DEFAULT;

-- 0.1 recorded nothing else, so its rows are new here. The pattern takes a change apart by its
-- members' names, since a JSON operator would refuse a reason that holds \u0000.
INSERT INTO history (user_id, version, created_ms, changes_clock, document)
SELECT user_id, version, created_ms, true, regexp_replace(
    document,
    '^\{("at":"[^"]*"),("action":"\w*"),("caller":.*),"from":("[^"]*"),"to":("[^"]*"),("rate":.*),("version":\d*)\}$',
    '{\1,\3,"resource":"offset",\2,"before":{"reading":\4},"after":{\6,"reading":\5},\7}')
FROM offset_history
ON CONFLICT (user_id, version) DO UPDATE SET changes_clock = true;

CREATE INDEX history_of_clocks ON history (user_id, version) WHERE changes_clock IS NOT FALSE;

-- Only a 0.2 that runs during the upgrade still uses the old table, so it is left for the next release
-- to drop. Until then its rows go with those of `history`, when they age or their user is erased.
ALTER TABLE offset_history ADD FOREIGN KEY (user_id, version) REFERENCES history
    ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED;
