SET LOCAL lock_timeout = '2s';

-- These two let an erase find what its user left in the histories of others.
-- `is_copy`: the write was to another member of a shared clock. That is not known of earlier rows.
-- `token_user`: the user whose token made the write, if it is not the row's own.
ALTER TABLE history ADD COLUMN is_copy boolean NOT NULL DEFAULT false, ADD COLUMN token_user text COLLATE "C";
