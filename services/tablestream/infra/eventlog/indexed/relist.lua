-- Puts a log's rows in the lists, and has a scheduler look at it.
-- KEYS: log, due, lists. ARGV: version, tag, id, then rows of lists, each after a + or a -.
if not ends_at(KEYS[1], ARGV[1], ARGV[2]) then
  return 0
end
redis.call('ZADD', KEYS[2], 'LT', now_ms(), ARGV[3])
change_lists(KEYS[3], ARGV[3], 4)
return 1
