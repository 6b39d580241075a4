-- Returns ids that are due, and puts them off, so that other replicas take them only if this one fails.
-- KEYS: the due index. ARGV: now, until when, the most to take.
local due = redis.call('ZRANGE', KEYS[1], '-inf', ARGV[1], 'BYSCORE', 'LIMIT', 0, ARGV[3])
for _, id in ipairs(due) do
  redis.call('ZADD', KEYS[1], ARGV[2], id)
end
return due
