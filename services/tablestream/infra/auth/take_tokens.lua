-- Takes up to a block of calls from a token bucket. Returns how many, and if none, the ms until there is one.
-- KEYS: the bucket. ARGV: calls a second, the most that can be saved up, the block's size.
local rate, burst, block = ARGV[1] / 1000, tonumber(ARGV[2]), tonumber(ARGV[3])
local time = redis.call('TIME')
local now = time[1] * 1000 + time[2] / 1000
-- The key holds the moment at which the bucket will be full again, and goes away then.
local full_at = math.max(tonumber(redis.call('GET', KEYS[1]) or 0), now)
local left = burst - (full_at - now) * rate
local taken = math.min(block, math.floor(left + 1e-6))
if taken < 1 then
  return {0, math.ceil((1 - left) / rate)}
end
full_at = full_at + taken / rate
redis.call('SET', KEYS[1], string.format('%.3f', full_at), 'PX', string.format('%d', math.ceil(full_at - now)))
return {taken, 0}
