-- A `document` is the JSON that the API serves. It is text, because jsonb reorders keys, rewrites
-- numbers and refuses \u0000. `notes` is JSON that the service needs and callers do not see.
-- Instants are milliseconds since 1970, and ids sort bytewise, as they do in Redis.

-- Every write takes one number, under its user's lock. CACHE 1 keeps them rising across sessions.
CREATE SEQUENCE versions AS bigint CACHE 1;

CREATE TABLE contexts (
    user_id  text COLLATE "C" PRIMARY KEY,
    version  bigint NOT NULL,
    document text NOT NULL,
    notes    text
);

CREATE TABLE offsets (
    user_id       text COLLATE "C" PRIMARY KEY,
    version       bigint NOT NULL,
    document      text NOT NULL,
    notes         text,
    off_real_time boolean NOT NULL,
    expires_ms    bigint
);
CREATE INDEX offsets_by_expiry ON offsets (expires_ms) WHERE expires_ms IS NOT NULL;

CREATE TABLE offset_history (
    user_id    text COLLATE "C" NOT NULL,
    version    bigint NOT NULL,
    document   text NOT NULL,
    created_ms bigint NOT NULL,
    PRIMARY KEY (user_id, version)
);
CREATE INDEX offset_history_by_age ON offset_history (created_ms);

-- The document is the timeline without its entries.
CREATE TABLE timelines (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    user_id     text COLLATE "C" NOT NULL,
    ref_type    text COLLATE "C" NOT NULL,
    version     bigint NOT NULL,
    updated_ms  bigint NOT NULL,
    document    text NOT NULL,
    entry_count bigint NOT NULL,
    entry_bytes bigint NOT NULL,
    UNIQUE (user_id, ref_type)
);

CREATE TABLE entries (
    timeline_id bigint NOT NULL REFERENCES timelines ON DELETE CASCADE,
    id          text COLLATE "C" NOT NULL,
    at_ms       bigint NOT NULL,
    -- The entry's score in the Redis index, so that both answer a range alike.
    score       bigint NOT NULL,
    document    text NOT NULL,
    PRIMARY KEY (timeline_id, id)
);
CREATE INDEX entries_by_score ON entries (timeline_id, score, id);

CREATE TABLE idempotency (
    user_id     text COLLATE "C" NOT NULL,
    key         text COLLATE "C" NOT NULL,
    fingerprint bytea NOT NULL,
    version     bigint NOT NULL,
    document    bytea NOT NULL,
    created_ms  bigint NOT NULL,
    PRIMARY KEY (user_id, key)
);
CREATE INDEX idempotency_by_age ON idempotency (created_ms);

-- The Redis keys that a committed write has made stale, until they are known to be invalidated.
-- Rows live for milliseconds, so vacuum often, and never take the lock that truncating needs.
CREATE TABLE outbox (
    id         bigint PRIMARY KEY,
    user_id    text COLLATE "C" NOT NULL,
    keys       text[] NOT NULL,
    created_ms bigint NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000, vacuum_truncate = false);
