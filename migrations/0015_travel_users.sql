SET LOCAL lock_timeout = '2s';

-- Whether TIMEMACHINE_TRAVEL_USERS included the user when their clock was last collected. NULL if not known.
ALTER TABLE watermarks ADD COLUMN may_travel boolean;
