-- Up to $4 of the timelines on the template $1, from after the user $2's timeline $3, each with its user's context and
-- offset. They end early once they add up to $5 bytes.
SELECT * FROM (
    SELECT t.user_id, t.ref_type, t.template_version, t.document AS head,
           c.version AS context_version, c.document AS context, c.notes AS held_day, c.earlier_zones,
           o.version AS offset_version, o.document AS offset, o.notes AS deadline, o.stepping,
           sum(octet_length(t.document) + coalesce(octet_length(c.document) + coalesce(octet_length(c.earlier_zones), 0), 0))
           OVER (ORDER BY t.user_id, t.ref_type ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
    FROM (SELECT user_id || '' AS user_id, ref_type, template_version, document FROM timelines
          WHERE template = $1 AND (user_id || '', ref_type) > ($2, $3) ORDER BY 1, 2 LIMIT $4) AS t
    LEFT JOIN contexts c ON c.user_id = ANY(ARRAY[t.user_id])
    LEFT JOIN offsets o ON o.user_id = ANY(ARRAY[t.user_id])
) AS sized
WHERE coalesce(bytes_before, 0) < $5 ORDER BY user_id, ref_type
