-- Takes or renews the leases of tournaments that are due, and returns those that the conductor holds, and
-- the latest outages.
-- A lease only saves doubled work: two conductors on one tournament would do no harm.
-- KEYS: due, leases, outages. ARGV: conductor, lease in ms, how many, the shortest outage in ms.
local now, held = now_ms(), {}

-- The heartbeat is written only while some tournament waits for a time. A long gap in it is an outage.
if redis.call('EXISTS', KEYS[1]) == 1 then
  local beat = tonumber(redis.call('LINDEX', KEYS[3], 0))
  if not beat then
    redis.call('LPUSH', KEYS[3], string.format('%d', now))
  elseif now - beat >= tonumber(ARGV[4]) then
    redis.call('LSET', KEYS[3], 0, string.format('%d %d', beat, now))
    redis.call('LPUSH', KEYS[3], string.format('%d', now))
    redis.call('LTRIM', KEYS[3], 0, 20)
  elseif now - beat >= ARGV[4] / 6 then
    redis.call('LSET', KEYS[3], 0, string.format('%d', now))
  end
else
  redis.call('DEL', KEYS[3])
end

for _, id in ipairs(redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', now, 'LIMIT', 0, 1000)) do
  local holder, ends = (redis.call('HGET', KEYS[2], id) or '- 0'):match('(%S+) (%d+)')
  local left = tonumber(ends) - now
  if holder == ARGV[1] or left <= 0 then
    if left < ARGV[2] / 2 then
      redis.call('HSET', KEYS[2], id, string.format('%s %d', ARGV[1], now + ARGV[2]))
    end
    held[#held + 1] = id
    if #held >= tonumber(ARGV[3]) then
      break
    end
  end
end
return {held, redis.call('LRANGE', KEYS[3], 1, -1)}
