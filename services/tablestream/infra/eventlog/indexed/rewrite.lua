-- Replaces some entries of a log and appends one, if it ends where the writer thinks. Every entry gets a new tag, so
-- that replicas, and a running backup, drop what they have read of it.
-- KEYS: log. ARGV: version, tag, new tag, the entry to append, then versions with their new entries.
if not ends_at(KEYS[1], ARGV[1], ARGV[2]) then
  return 0
end
local entries, replaced = redis.call('XRANGE', KEYS[1], '-', '+'), {}
for i = 5, #ARGV, 2 do
  replaced[tonumber(ARGV[i])] = ARGV[i + 1]
end
redis.call('DEL', KEYS[1])
for version, entry in ipairs(entries) do
  redis.call('XADD', KEYS[1], entry[1], 't', ARGV[3], 'e', replaced[version] or entry[2][4])
end
redis.call('XADD', KEYS[1], entry_id(#entries + 1), 't', ARGV[3], 'e', ARGV[4])
return 1
