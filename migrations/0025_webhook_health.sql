-- How each webhook's receiver has lately answered any instance. It holds nothing of a user's.
CREATE TABLE webhook_health (
    webhook_id bigint PRIMARY KEY,
    success_ms bigint,
    error_ms   bigint,
    error      text,
    -- An instance that is backing off keeps this a little ahead of real time.
    backing_off_until_ms bigint
);
