-- Sets a token over the first key, whatever it holds, and deletes the other keys.
-- ARGV: token, its TTL in milliseconds.
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
for i = 2, #KEYS do
  redis.call('UNLINK', KEYS[i])
end
