#!lua flags=allow-oom
-- Replaces a finished match's entries by one that holds them all, compressed. Only a finished match has the due member.
-- KEYS: the match's log, its partition's due work. ARGV: the last version, its tag, the packed log, the due member.
if ARGV[1] ~= '0' and redis.call('ZSCORE', KEYS[2], ARGV[4]) and ends_at(KEYS[1], ARGV[1], ARGV[2]) then
  redis.call('XADD', KEYS[1], 'MAXLEN', 1, ARGV[1] .. '-1', 't', ARGV[2], 'z', ARGV[3])
end
redis.call('ZREM', KEYS[2], ARGV[4])
