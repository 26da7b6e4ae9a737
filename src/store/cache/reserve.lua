-- Sets a token, unless the key holds something that starts with one of the given prefixes.
-- ARGV: token, its TTL in milliseconds, prefixes. Returns what the key then holds.
local held = redis.pcall('GET', KEYS[1])
if type(held) == 'string' then
  for i = 3, #ARGV do
    -- What has no TTL was not written by us, and would block the key for good.
    if held:sub(1, #ARGV[i]) == ARGV[i] and redis.call('PTTL', KEYS[1]) > 0 then
      return held
    end
  end
end
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
return ARGV[1]
