-- Deletes up to $2 rows of the history of the user $1, and returns 0 once nothing of theirs is left.
-- Others' histories lose the reason of any write to this user or by their token, and the caller if it
-- is $3, their token's name as JSON. The rows of one write have the same time and version.
WITH deleted AS (
    DELETE FROM history WHERE user_id = $1 AND version = ANY(ARRAY(SELECT version FROM history WHERE user_id = $1 LIMIT $2))
    RETURNING created_ms, version, is_copy
), traces AS (
    SELECT h.user_id, h.version FROM deleted d JOIN history h ON h.created_ms = ANY(ARRAY[d.created_ms]) AND h.version + 0 = d.version
    WHERE NOT d.is_copy AND h.user_id <> $1
    UNION
    (SELECT user_id, version FROM history WHERE token_user = $1 LIMIT $2)
), old_copies AS (
    -- 0.2 kept each move of a clock in this table too.
    DELETE FROM offset_history h USING traces t WHERE h.user_id = ANY(ARRAY[t.user_id]) AND h.version = ANY(ARRAY[t.version])
), blanked AS (
    -- As text, since a JSON operator would refuse a document that holds \u0000. `at`, `caller` and `reason` come first.
    UPDATE history h SET token_user = nullif(token_user, $1), document = regexp_replace(
        document, '^(\{"at":"[^"]*","caller":)(null|"(?:[^"\\]|\\.)*"),"reason":(?:null|"(?:[^"\\]|\\.)*")',
        CASE WHEN strpos(left(document, 1000), '"caller":' || $3 || ',"reason":') = strpos(document, '"caller":')
             THEN '\1null,"reason":null' ELSE '\1\2,"reason":null' END)
    FROM traces t WHERE h.user_id = ANY(ARRAY[t.user_id]) AND h.version = ANY(ARRAY[t.version])
    RETURNING 1
)
SELECT (SELECT count(*) FROM deleted) + (SELECT count(*) FROM blanked)
