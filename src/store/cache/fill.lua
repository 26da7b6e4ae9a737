-- Stores a value if the key still holds the token that was set before the value was selected.
-- ARGV: token, TTL in seconds, value.
if redis.pcall('GET', KEYS[1]) == ARGV[1] then
  redis.call('SETEX', KEYS[1], ARGV[2], ARGV[3])
end
