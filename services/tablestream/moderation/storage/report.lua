-- Stores a new report, lists it, and tells the apps. Returns 'erased', 'player' or 'app' if it can't.
-- KEYS: the report, the apps' outbox, the marks of deletion of the author and of the reporter, and then the indexes, of
--       which the first is the reporter's and the second that of the reporter's app.
-- ARGV: the report, its message's text, its reason, its member of an index, the least member that is still kept, for how
--       long it is kept (s), the most that each of the first two indexes holds, the outbox's field, and its entry or ''.
if redis.call('EXISTS', KEYS[1]) == 1 then
  return
end
if redis.call('EXISTS', KEYS[3], KEYS[4]) > 0 then
  return 'erased'
end
for number, whose in ipairs({'player', 'app'}) do
  if redis.call('ZLEXCOUNT', KEYS[4 + number], '[' .. ARGV[5], '+') >= tonumber(ARGV[6 + number]) then
    return whose
  end
end
redis.call('HSET', KEYS[1], 'report', ARGV[1], 'text', ARGV[2], 'reason', ARGV[3])
redis.call('EXPIRE', KEYS[1], ARGV[6])
for index = 5, #KEYS do
  redis.call('ZADD', KEYS[index], 0, ARGV[4])
  redis.call('ZREMRANGEBYLEX', KEYS[index], '-', '(' .. ARGV[5])
  redis.call('EXPIRE', KEYS[index], ARGV[6])
end
if ARGV[10] ~= '' then
  redis.call('XADD', KEYS[2], '*', ARGV[9], ARGV[10])
end
