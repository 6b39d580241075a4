-- Returns the time and the entries after a version; or the time alone, if the reader's history isn't the log's.
-- KEYS: log. ARGV: version, tag, count.
local id = ARGV[1] .. '-0'
if ARGV[1] ~= '0' and not has(redis.call('XRANGE', KEYS[1], id, id)[1], ARGV[1], ARGV[2]) then
  return {now_ms()}
end
return {now_ms(), redis.call('XRANGE', KEYS[1], ARGV[1] .. '-1', '+', 'COUNT', ARGV[3])}
