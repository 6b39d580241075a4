#!lua flags=allow-oom
-- WAIT covers only its own connection's writes. After this one, it covers all that the connection has read too.
return redis.call('SET', KEYS[1], '')
