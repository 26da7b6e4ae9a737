-- Begins the term $3 on the Redis $1 with the keys $2, if the term is still $4 and its challenge $5. Yields whether it did.
WITH begun AS (
    UPDATE cache_term SET term = $3, counter = NULL, redis_id = $1, postgres_started = pg_postmaster_start_time(),
                          cache_id = $2 || ' ' || storage_id()
    WHERE term = $4 AND counter IS NOT DISTINCT FROM $5 RETURNING true
), marked AS (
    INSERT INTO no_crash TABLE begun ON CONFLICT DO NOTHING
)
SELECT EXISTS (TABLE begun)
