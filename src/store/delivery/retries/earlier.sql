-- Of each user in $1 for the webhook in $2, goes through $5 pending rows back from the time $3 and the seq $4.
-- Yields those that wait for a retry, and that no `Retry-After` keeps from being tried at $6.
SELECT id FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::bigint[], $5::bigint[]) AS last (user_id, webhook_id, reached_ms, seq, count),
LATERAL (SELECT id, retry_ms, not_before_ms FROM deliveries
         WHERE user_id || '' = last.user_id AND webhook_id + 0 = last.webhook_id AND status = 'pending'
         AND reached_ms <= last.reached_ms AND (reached_ms, seq) < (last.reached_ms, last.seq)
         ORDER BY reached_ms DESC, seq DESC LIMIT last.count) AS earlier
WHERE retry_ms > 0 AND (not_before_ms > $6) IS NOT TRUE
