-- Notes that a replica is alive, and returns all that are.
-- KEYS: the sorted set. ARGV: the replica, for how many seconds of silence one still counts.
local now = redis.call('TIME')[1]
redis.call('ZADD', KEYS[1], now, ARGV[1])
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', '(' .. (now - ARGV[2]))
return redis.call('ZRANGE', KEYS[1], 0, -1)
