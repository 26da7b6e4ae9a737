-- Up to $4 of the timelines on the template $1, from after the user $2's timeline $3, each with its user's context and
-- offset. They end early once they add up to $5 bytes.
--
-- Given the dates $6 and $7, it passes over those on real time that began on $7 or later, or before $6 and have no pauses.
-- It looks at no more than $8, and keeps the last of those in any case, to say how far it got.
WITH next_offsets AS MATERIALIZED (
    -- Cheaper than a lookup for each timeline. Any user after the last of these may have an offset too.
    SELECT user_id FROM offsets WHERE $6::text IS NOT NULL AND user_id >= $2 ORDER BY user_id LIMIT 500
), looked_at AS (
    -- The document is cut as text, for the reason that entry_until() has.
    SELECT user_id || '' AS user_id, ref_type, template_version, document,
           split_part(document, '"startDate":"', 2) COLLATE "C" AS from_start_date,
           row_number() OVER (ORDER BY user_id || '', ref_type ROWS UNBOUNDED PRECEDING) AS number
    FROM timelines WHERE template = $1 AND (user_id || '', ref_type) > ($2, $3) ORDER BY 1, 2 LIMIT $8
), kept AS (
    SELECT * FROM looked_at
    WHERE $6 IS NULL OR number = $8
       OR (from_start_date < $7 AND (from_start_date > $6 OR strpos(from_start_date, '"pauses":[{') > 0))
       OR user_id IN (SELECT user_id FROM next_offsets) OR user_id > (SELECT user_id FROM next_offsets OFFSET 499)
    ORDER BY user_id, ref_type LIMIT $4
)
SELECT * FROM (
    SELECT t.user_id, t.ref_type, t.template_version, t.document AS head,
           c.version AS context_version, c.document AS context, c.notes AS held_day, c.earlier_zones,
           o.version AS offset_version, o.document AS offset, o.notes AS deadline, o.stepping,
           sum(octet_length(t.document) + coalesce(octet_length(c.document), 0) + coalesce(octet_length(c.earlier_zones), 0))
           OVER (ORDER BY t.user_id, t.ref_type ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
    FROM kept t
    LEFT JOIN contexts c ON c.user_id = ANY(ARRAY[t.user_id])
    LEFT JOIN offsets o ON o.user_id = ANY(ARRAY[t.user_id])
) AS sized
WHERE coalesce(bytes_before, 0) < $5 ORDER BY user_id, ref_type
