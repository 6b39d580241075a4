-- Adds a number to a log, and notes it as the last.
redis.call('XADD', KEYS[1], '*', 'n', ARGV[1])
return redis.call('SET', KEYS[2], ARGV[1])
