-- Returns 1 if some entries of a log hold a text; else 0 at the log's end, or the id after which to go on.
-- KEYS: log. ARGV: the id to start after, how many entries, the text.
local entries = redis.call('XRANGE', KEYS[1], '(' .. ARGV[1], '+', 'COUNT', ARGV[2])
for _, entry in ipairs(entries) do
  if entry[2][4]:find(ARGV[3], 1, true) then
    return 1
  end
end
return #entries == tonumber(ARGV[2]) and entries[#entries][1] or 0
