-- Appends an entry if the log ends where the writer thinks, and has a scheduler look at it.
-- KEYS: log, due, lists; an outbox, if something is to be posted.
-- ARGV: version, tag, new tag, entry, id; what is to be posted, if anything; rows of lists, each after a + or a -.
if not append_if(KEYS[1], ARGV[1], ARGV[2], ARGV[3], ARGV[4]) then
  return 0
end
redis.call('ZADD', KEYS[2], 'LT', now_ms(), ARGV[5])
if KEYS[4] then
  redis.call('XADD', KEYS[4], '*', 'e', ARGV[6])
end
change_lists(KEYS[3], ARGV[5], KEYS[4] and 7 or 6)
return 1
