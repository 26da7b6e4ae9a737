SET LOCAL lock_timeout = '2s';

-- The ids of the timelines that it has failed on, to be tried again once the rest are done.
ALTER TABLE rollouts ADD COLUMN set_aside bigint[] NOT NULL DEFAULT '{}';
