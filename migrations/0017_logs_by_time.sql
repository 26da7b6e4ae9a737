SET LOCAL lock_timeout = '2s';

-- Every page of a log is a stretch of one of these for each webhook and status, whatever its filter.
-- A statement that writes `|| ''` and `+ 0` can use only the second, and no other can use that. So each
-- stays on the index that was made for it, whatever the statistics say.
DROP INDEX deliveries_by_webhook, deliveries_waiting;
CREATE INDEX deliveries_by_webhook ON deliveries (webhook_id, status, reached_ms, seq);
CREATE INDEX deliveries_by_user ON deliveries ((user_id || ''), (webhook_id + 0), status, reached_ms, seq);
