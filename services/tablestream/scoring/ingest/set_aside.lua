-- Keeps an entry that couldn't be recorded, or with no record drops it. Returns 1 if that changed anything.
-- KEYS: the records, their order. ARGV: the id, its row, the record.
if ARGV[3] then
  redis.call('ZADD', KEYS[2], 0, ARGV[2])
  return redis.call('HSETNX', KEYS[1], ARGV[1], ARGV[3])
end
redis.call('ZREM', KEYS[2], ARGV[2])
return redis.call('HDEL', KEYS[1], ARGV[1])
