-- A running 0.2 queues up behind these waits, so give up rather than wait for a backup to end.
SET LOCAL lock_timeout = '2s';
-- In the order that a write takes them in, so that the two cannot deadlock.
LOCK offsets, timelines, history, outbox, cache_term;

-- Changes when any table whose rows are copied into Redis or into memory is replaced, as by a restore.
CREATE FUNCTION storage_id() RETURNS text LANGUAGE sql STABLE AS $$
    SELECT concat_ws('/', (SELECT oid FROM pg_database WHERE datname = current_database()),
                     string_agg(pg_relation_filenode(to_regclass(name))::text, '/' ORDER BY name))
    FROM unnest(ARRAY['contexts', 'offsets', 'timelines', 'entries', 'template_versions', 'webhooks']) AS name
$$;

-- The term's Redis database number, key prefix and storage_id(). NULL until a release that knows it has run.
ALTER TABLE cache_term ADD COLUMN cache_id text;

-- What the keys start with. An instance with another prefix puts its own in that place.
ALTER TABLE outbox ADD COLUMN key_prefix text;

-- When the calendar export last changed, in seconds since 1970, if that is later than `updated_ms`.
-- Each change adds at least one.
ALTER TABLE timelines ADD COLUMN revised_s bigint NOT NULL DEFAULT 0;

CREATE INDEX offsets_held_by_a_step ON offsets (user_id) WHERE stepping IS NOT NULL;

-- These two let an erase find what its user left in the histories of others.
-- `is_copy`: the write was to another member of a shared clock. That is not known of earlier rows.
-- `token_user`: the user whose token made the write, if it is not the row's own.
ALTER TABLE history ADD COLUMN is_copy boolean NOT NULL DEFAULT false, ADD COLUMN token_user text COLLATE "C";
