-- Returns the time and the entries after a version; or the time alone, if the reader's history isn't the log's.
-- KEYS: log. ARGV: version, tag, count.
if not has_entry(KEYS[1], ARGV[1], ARGV[2]) then
  return {now_ms()}
end
return {now_ms(), redis.call('XRANGE', KEYS[1], ARGV[1] .. '-1', '+', 'COUNT', ARGV[3])}
