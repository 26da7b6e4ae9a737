-- Admits a request if fewer than the limit were admitted during the last window.
-- The list holds the times of those admitted, newest first, by Redis's clock.
-- Returns 0, or the milliseconds until a request will be admitted.
local key, limit, window = KEYS[1], tonumber(ARGV[1]), tonumber(ARGV[2])

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local oldest = tonumber(redis.call('LINDEX', key, limit - 1))
if oldest and oldest + window > now then
  return math.min(oldest + window - now, window)
end

redis.call('LPUSH', key, now)
redis.call('LTRIM', key, 0, limit - 1)
redis.call('PEXPIRE', key, window)
return 0
