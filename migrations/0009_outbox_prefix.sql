SET LOCAL lock_timeout = '2s';

-- What the keys start with. An instance with another prefix puts its own in that place.
ALTER TABLE outbox ADD COLUMN key_prefix text;
