-- How each webhook's receiver has lately answered any instance. It holds nothing of a user's.
CREATE TABLE webhook_health (
    webhook_id bigint PRIMARY KEY,
    success_ms bigint,
    error_ms   bigint,
    error      text,
    -- When an instance last said that it was backing off, and when one last stopped, or all were told to.
    backing_off_ms bigint,
    resumed_ms     bigint
);
