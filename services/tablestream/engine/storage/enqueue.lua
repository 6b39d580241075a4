#!lua flags=allow-oom
-- ZADD, also on a full Redis, where archiving frees far more than this takes.
-- KEYS: the sorted set. ARGV: those of ZADD.
redis.call('ZADD', KEYS[1], unpack(ARGV))
