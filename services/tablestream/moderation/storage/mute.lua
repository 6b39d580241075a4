-- Adds somebody to a player's mutes or blocks, or takes them out. Returns 'full' or 'erased' if it can't.
-- KEYS: that list, the player's other one, the set of those who have either, the player's mark of deletion.
-- ARGV: the player, the other player, the most that a list holds or 0 to take them out, the time (ms).
local most = tonumber(ARGV[3])
if most == 0 then
  redis.call('ZREM', KEYS[1], ARGV[2])
  if redis.call('EXISTS', KEYS[1], KEYS[2]) == 0 then
    redis.call('SREM', KEYS[3], ARGV[1])
  end
elseif redis.call('EXISTS', KEYS[4]) == 1 then
  return 'erased'
elseif not redis.call('ZSCORE', KEYS[1], ARGV[2]) then
  if redis.call('ZCARD', KEYS[1]) >= most then
    return 'full'
  end
  redis.call('ZADD', KEYS[1], ARGV[4], ARGV[2])
  redis.call('SADD', KEYS[3], ARGV[1])
end
