-- Sets or lifts one moderator's silence of a player. Returns whether anybody's is left.
-- KEYS: the player's silencers, the moderator's silences. ARGV: the player, the moderator, 1 or 0.
if ARGV[3] == '1' then
  redis.call('SADD', KEYS[1], ARGV[2])
  redis.call('ZADD', KEYS[2], 0, ARGV[1])
else
  redis.call('SREM', KEYS[1], ARGV[2])
  redis.call('ZREM', KEYS[2], ARGV[1])
end
return redis.call('EXISTS', KEYS[1])
