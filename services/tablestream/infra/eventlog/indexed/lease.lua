-- Takes or renews the leases of logs that are due, and returns those that the scheduler holds.
-- Every append makes a log due at once, so the lease can't be its score, as `lease` has it: it names its holder.
-- A lease only saves doubled work: two schedulers on one log would do no harm.
-- KEYS: due, leases. ARGV: scheduler, lease in ms, how many.
local now, held = now_ms(), {}

for _, id in ipairs(due_by(KEYS[1], now, 1000)) do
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
return held
