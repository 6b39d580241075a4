-- Keeps a title's heartbeat while some tournament waits for a time, and returns its latest outages.
-- KEYS: due, outages. ARGV: 1 if the engine has just answered, the shortest outage in ms.
if redis.call('EXISTS', KEYS[1]) == 0 then
  redis.call('DEL', KEYS[2])
  return {}
end
local now, beat = now_ms(), tonumber(redis.call('LINDEX', KEYS[2], 0))
if not beat then
  redis.call('LPUSH', KEYS[2], string.format('%d', now))
elseif ARGV[1] == '1' and now - beat >= tonumber(ARGV[2]) then
  redis.call('LSET', KEYS[2], 0, string.format('%d %d', beat, now))
  redis.call('LPUSH', KEYS[2], string.format('%d', now))
  redis.call('LTRIM', KEYS[2], 0, 20)
elseif ARGV[1] == '1' then
  redis.call('LSET', KEYS[2], 0, string.format('%d', now))
end
return redis.call('LRANGE', KEYS[2], 1, -1)
