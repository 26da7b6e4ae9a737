SET LOCAL lock_timeout = '2s';

-- The real time that the receiver's `Retry-After` named, if its last answer had one.
ALTER TABLE deliveries ADD COLUMN not_before_ms bigint;

-- A `retry_ms` of 0 marks a retry that is due, and waits in its user's queue.
CREATE INDEX deliveries_queued_again ON deliveries (user_id, webhook_id, seq) WHERE retry_ms = 0;

-- The two indexes of the logs once more, for a page that has one reason.
CREATE INDEX deliveries_by_webhook_and_reason ON deliveries (webhook_id, (status || ' ' || reason), reached_ms, seq)
WHERE reason IS NOT NULL;
CREATE INDEX deliveries_by_user_and_reason
ON deliveries ((user_id || ''), (webhook_id + 0), (status || ' ' || reason), reached_ms, seq) WHERE reason IS NOT NULL;
