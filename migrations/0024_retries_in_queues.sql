SET LOCAL lock_timeout = '2s';

-- Retries have joined it since it was last claimed. So it is not empty, whatever its seqs say.
ALTER TABLE queues ADD COLUMN has_retries boolean NOT NULL DEFAULT false;
