-- Changes the index, and appends any new entries to the ledger, unless what they were decided on has changed.
-- KEYS: the ledger, the index's records, its lists, the outbox of apps' events.
-- ARGV: the position that the index was read at; how long the index lives in ms, or 0 for ever; the entries' field;
--   the apps' events, or nothing; then four sections, each a count and so many pairs: fields as read, new entries
--   (id, data), fields to write, rows (row, 1 to add or 0 to remove).
local start, lifetime, entry_field, app_events = tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3], ARGV[4]
local at = 5
local function each_pair(visit)
  local first = at + 1
  at = first + 2 * tonumber(ARGV[at])
  for i = first, at - 1, 2 do visit(ARGV[i], ARGV[i + 1]) end
end

local stale = false
each_pair(function(field, value) stale = stale or (redis.call('HGET', KEYS[2], field) or '') ~= value end)
if stale then return 'stale' end
if tonumber(ARGV[at]) > 0 then
  local last = last_version(KEYS[1])
  if last > start then return 'behind' end
  if last < start then return 'ahead' end
end
redis.call('ZCARD', KEYS[3]) -- A key of the wrong type must fail before the first write.
if app_events ~= '' then redis.call('XLEN', KEYS[4]) end

each_pair(function(id, data) redis.call('XADD', KEYS[1], id, entry_field, data) end)
if app_events ~= '' then redis.call('XADD', KEYS[4], '*', entry_field, app_events) end
each_pair(function(field, value) redis.call('HSET', KEYS[2], field, value) end)
each_pair(function(row, exists)
  if exists == '1' then redis.call('ZADD', KEYS[3], 0, row) else redis.call('ZREM', KEYS[3], row) end
end)
if lifetime > 0 then
  redis.call('PEXPIRE', KEYS[2], lifetime)
  redis.call('PEXPIRE', KEYS[3], lifetime)
end
return 'done'
