-- For about $3 of the timelines on the template $1, from after the user $2: how many users are on each version, and the
-- last of those users. A batch has all of a user's timelines, so that one with several counts once.
WITH batch AS (
    SELECT user_id || '' AS user_id, template_version FROM timelines
    WHERE template = $1 AND user_id || '' > $2 ORDER BY 1 FETCH FIRST $3 ROWS WITH TIES
)
SELECT template_version AS version, count(DISTINCT user_id) AS users, max(user_id) AS last_user
FROM batch GROUP BY template_version
