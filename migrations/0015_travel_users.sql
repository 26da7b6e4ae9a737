SET LOCAL lock_timeout = '2s';

-- Whether TIMEMACHINE_TRAVEL_USERS included the user when their clock was last collected.
ALTER TABLE watermarks ADD COLUMN may_travel boolean NOT NULL DEFAULT true;
