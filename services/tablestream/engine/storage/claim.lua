#!lua flags=allow-oom
-- KEYS: the archive's id. ARGV: an id, for the case that there is none.
redis.call('SET', KEYS[1], ARGV[1], 'NX')
