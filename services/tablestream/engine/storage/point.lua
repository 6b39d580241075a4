#!lua flags=allow-oom
-- Replaces a compacted log by a pointer to its object, if it is still the log that was written there. Returns 1 if so.
-- KEYS: the match's log, its scratch key. ARGV: the last version, its tag, the field `z`, the object's checksum.
local last = last_entry(KEYS[1])
if not last or last[1] ~= ARGV[1] .. '-1' or last[2][2] ~= ARGV[2] then
  return 0
end
redis.call('DEL', KEYS[2])
redis.call('XADD', KEYS[2], ARGV[1] .. '-2', 't', ARGV[2], 'z', ARGV[3], 'a', ARGV[4])
redis.call('COPY', KEYS[2], KEYS[1], 'REPLACE')
redis.call('DEL', KEYS[2])
return 1
