SET LOCAL lock_timeout = '2s';

CREATE INDEX template_versions_in_order ON template_versions (name, version);
DROP INDEX template_versions_by_name;

-- Which of the template's versions this is, from 1. A template loses none of them while it lasts, so the count stays.
-- `+ 0` keeps it off the primary key, which has the versions of all templates.
CREATE FUNCTION edition_of(text, bigint) RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT count(*) FROM template_versions WHERE name = $1 COLLATE "C" AND version + 0 <= $2
$$;
