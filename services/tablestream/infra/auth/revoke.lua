-- Publishes a revocation, and drops those so old that every token they void has expired.
-- KEYS: the stream. ARGV: subject, generation, how long to keep entries (ms).
local now = redis.call('TIME')[1] * 1000
return redis.call('XADD', KEYS[1], 'MINID', '~', string.format('%d', now - ARGV[3]), '*',
  'subject', ARGV[1], 'generation', ARGV[2])
