-- Gives up a lease and says when the log is next due, unless it has changed meanwhile.
-- KEYS: log, due, leases. ARGV: version, tag, id, time (empty for never).
redis.call('HDEL', KEYS[3], ARGV[3])
if not ends_at(KEYS[1], ARGV[1], ARGV[2]) then
  return 0
end
if ARGV[4] == '' then
  redis.call('ZREM', KEYS[2], ARGV[3])
else
  redis.call('ZADD', KEYS[2], ARGV[4], ARGV[3])
end
return 1
