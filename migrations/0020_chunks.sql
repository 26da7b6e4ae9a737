-- The large members of a user's history items and kept replies, cut up so that each chunk is stored once.
CREATE TABLE chunks (
    user_id text COLLATE "C" NOT NULL,
    digest  bytea NOT NULL,
    content bytea NOT NULL,
    -- When a write last needed it, to the hour.
    used_ms bigint NOT NULL,
    PRIMARY KEY (user_id, digest)
);
CREATE INDEX chunks_by_age ON chunks (used_ms);

-- What an entry was when its timeline had `version`, if it has changed since and a kept reply shows it.
CREATE TABLE earlier_entries (
    user_id     text COLLATE "C" NOT NULL,
    timeline_id bigint NOT NULL,
    version     bigint NOT NULL,
    id          text COLLATE "C" NOT NULL,
    -- Both are NULL if there was no such entry.
    at_ms       bigint,
    document    text,
    -- When the last of those replies was given.
    created_ms  bigint NOT NULL,
    PRIMARY KEY (user_id, timeline_id, version, id)
);
CREATE INDEX earlier_entries_by_age ON earlier_entries (created_ms);
