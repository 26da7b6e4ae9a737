SET LOCAL lock_timeout = '2s';

-- The patterns of the users whom it is confined to, or NULL for everyone.
ALTER TABLE rollouts ADD COLUMN users text;
