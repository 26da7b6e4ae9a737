-- For each status in $2 with the reason in $3, if any: how many rows of the webhook $1 were reached from $4 on, up to $5.
SELECT (SELECT count(*) FROM (
            (SELECT FROM deliveries WHERE kind.reason IS NULL AND webhook_id = $1 AND status = kind.status
             AND reached_ms >= $4 ORDER BY reached_ms LIMIT $5)
            UNION ALL
            (SELECT FROM deliveries WHERE reason IS NOT NULL AND webhook_id = $1 AND status || ' ' || reason = kind.status || ' ' || kind.reason
             AND reached_ms >= $4 ORDER BY reached_ms LIMIT $5)) AS counted)
FROM unnest($2::text[], $3::text[]) WITH ORDINALITY AS kind (status, reason, number) ORDER BY number
