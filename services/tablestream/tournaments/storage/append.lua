-- Appends an entry if the log ends where the writer thinks, and has a scheduler look at the tournament.
-- KEYS: log, due, lists. ARGV: version, tag, new tag, entry, tournament, then rows of lists, each after a + or a -.
if not ends_at(KEYS[1], ARGV[1], ARGV[2]) then
  return 0
end
redis.call('XADD', KEYS[1], (ARGV[1] + 1) .. '-0', 't', ARGV[3], 'e', ARGV[4])
redis.call('ZADD', KEYS[2], 'LT', now_ms(), ARGV[5])
change_lists(KEYS[3], 6)
return 1
