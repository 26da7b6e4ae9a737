-- This and the next five each lock one table, so that none can deadlock with a running 0.2. That queues up
-- behind the wait for the lock, so they give up rather than wait for a backup to end.
SET LOCAL lock_timeout = '2s';

-- Changes when any table whose rows are copied into Redis or into memory is replaced, as by a restore.
-- It goes by the files of their primary keys, which a restore makes only after it has loaded the rows.
CREATE FUNCTION storage_id() RETURNS text LANGUAGE sql STABLE AS $$
    SELECT concat_ws('/', (SELECT oid FROM pg_database WHERE datname = current_database()),
                     string_agg(pg_relation_filenode(to_regclass(name || '_pkey'))::text, '/' ORDER BY name))
    FROM unnest(ARRAY['contexts', 'offsets', 'timelines', 'entries', 'template_versions', 'webhooks']) AS name
$$;

-- The term's Redis database number, key prefix and storage_id(). NULL until a release that knows it has run.
ALTER TABLE cache_term ADD COLUMN cache_id text;
