-- KEYS: position. ARGV: position. A replica that lags may set it back, which only has some results read again.
return redis.call('SET', KEYS[1], ARGV[1])
