-- For pgbench: the SQL of a context PUT, in as many round trips. It writes to a copy of the outbox,
-- which no instance sweeps, and is spared deleting from it.
\set n random(0, :users - 1)
\startpipeline
BEGIN ISOLATION LEVEL READ COMMITTED;
SELECT nextval('versions') FROM pg_advisory_xact_lock(:n::bigint);
\endpipeline
SELECT c.version, c.document, c.notes, o.version, o.document, o.notes FROM (SELECT) AS one_row
  LEFT JOIN contexts c ON c.user_id = 'user-' || :n LEFT JOIN offsets o ON o.user_id = 'user-' || :n;
INSERT INTO contexts (user_id, version, document, notes)
  VALUES ('user-' || :n, currval('versions'), :document, NULL)
  ON CONFLICT (user_id) DO UPDATE SET version = excluded.version, document = excluded.document, notes = NULL;
INSERT INTO outbox_copy VALUES (currval('versions'), 'user-' || :n, ARRAY[:key || :n::text], 0);
COMMIT;
SELECT version, document, notes FROM contexts WHERE user_id = 'user-' || :n;
