-- Sets which seats of a match are connected to one replica, and tells the replicas that watch it the whole picture.
-- KEYS: the hash. ARGV: the replica, its seats as a bit mask, how long to keep it (s), the announcement's start,
--       and those of `publish_notice`.
if ARGV[2] == '0' then
  redis.call('HDEL', KEYS[1], ARGV[1])
else
  redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
  redis.call('EXPIRE', KEYS[1], ARGV[3])
end
publish_notice(ARGV[4] .. table.concat(redis.call('HGETALL', KEYS[1]), ' '))
