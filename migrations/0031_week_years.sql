SET LOCAL lock_timeout = '2s';

-- A week that straddles two years now counts in its own, so a series with BYWEEKNO may end on another date than
-- the stored one. Marking its timeline as behind the zone rules has it placed again.
UPDATE timelines SET tzdb = '0'
WHERE tzdb <> '' AND id IN (SELECT timeline_id FROM entries WHERE document LIKE '%BYWEEKNO=%');
