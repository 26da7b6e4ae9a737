SET LOCAL lock_timeout = '2s';

-- It has had a turn that did not empty it. Such queues are claimed apart, so that others do not wait for them.
ALTER TABLE queues ADD COLUMN is_long boolean NOT NULL DEFAULT false;

DROP INDEX queues_by_ready;
CREATE INDEX queues_by_ready ON queues (webhook_id, is_long, ready_ms);
