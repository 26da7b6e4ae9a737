-- The users with anything stored at the real time $4 whose id is from $1 to $2, and after $3.
SELECT user_id FROM (
    (SELECT user_id FROM contexts WHERE user_id >= $1 AND user_id < $2 AND user_id > $3
     AND version > 0 ORDER BY user_id LIMIT $5)
    UNION
    (SELECT user_id FROM offsets WHERE user_id >= $1 AND user_id < $2 AND user_id > $3
     AND (expires_ms IS NULL OR expires_ms > $4) ORDER BY user_id LIMIT $5)
    UNION
    (SELECT DISTINCT user_id FROM timelines WHERE user_id >= $1 AND user_id < $2 AND user_id > $3
     ORDER BY user_id LIMIT $5)
) AS ids
ORDER BY user_id LIMIT $5
