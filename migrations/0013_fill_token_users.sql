-- Fills in `token_user`. It reads the whole history, so it is apart from the last migration and its locks.
SET LOCAL lock_timeout = '2s';

-- The caller is cut out as text, since a JSON operator would refuse a document that holds \u0000.
WITH by_token AS MATERIALIZED (
    SELECT user_id, version,
           substr(substring(left(document, 1000) FROM '^\{"at":"[^"]*","caller":("jwt:(?:[^"\\]|\\.)*")')::json #>> '{}', 5) AS token_user
    FROM history WHERE strpos(left(document, 60), '"caller":"jwt:') > 0
)
UPDATE history SET token_user = by_token.token_user FROM by_token
WHERE (history.user_id, history.version) = (by_token.user_id, by_token.version) AND by_token.token_user <> by_token.user_id;

CREATE INDEX history_by_token_user ON history (token_user) WHERE token_user IS NOT NULL;
