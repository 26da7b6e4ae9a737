-- The term, as an instance with the Redis $1 and the keys $2 sees it. Postgres may have lost commits that are cached
-- if it has restarted or crashed. A backend's crash leaves the start time as it was, and shows only in `no_crash`.
SELECT term, counter AS challenge, NOT EXISTS (TABLE no_crash) AS has_crashed,
       (on_our_servers AND CASE $1 WHEN '' THEN cache_id LIKE '% ' || storage_id() -- With no Redis, the keys do not matter.
                                   ELSE cache_id = $2 || ' ' || storage_id() END) IS TRUE AS is_ours,
       (redis_id IS NULL OR (on_our_servers AND cache_id IS NULL)) IS TRUE AS can_end_at_once
FROM cache_term, LATERAL (SELECT redis_id = $1 AND postgres_started = pg_postmaster_start_time()) AS it (on_our_servers)
