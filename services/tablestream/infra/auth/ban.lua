-- Publishes a ban, or the lifting of one. These are kept for good.
-- KEYS: the stream. ARGV: subject, 1 or 0.
return redis.call('XADD', KEYS[1], '*', 'subject', ARGV[1], 'banned', ARGV[2])
