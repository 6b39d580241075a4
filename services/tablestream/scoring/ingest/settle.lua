-- Removes entries that have been recorded or set aside from an outbox, and forgets consumers that hold nothing.
-- KEYS: the outbox. ARGV: the group, then the entries' ids.
local outbox, group = KEYS[1], ARGV[1]
redis.call('XACK', outbox, group, unpack(ARGV, 2))
redis.call('XDEL', outbox, unpack(ARGV, 2))
for _, consumer in ipairs(redis.call('XINFO', 'CONSUMERS', outbox, group)) do
  local name, pending = consumer[2], consumer[4]
  if pending == 0 then redis.call('XGROUP', 'DELCONSUMER', outbox, group, name) end
end
