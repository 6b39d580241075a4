-- Replaces or removes a webhook if nobody else has changed it, and adds to its log. Returns 1 if so.
-- KEYS: the app's webhooks, the due times, the log of accepted attempts, the log of failed ones.
-- ARGV: the id; its member of the due times; the SHA-1 of what was read; the new record, or nothing; its due time;
--       how many webhooks an app may have; how many attempts a log keeps; then for each attempt, its key, number and record.
local webhooks, due = KEYS[1], KEYS[2]
local id, member, read, record, due_ms, most, kept = unpack(ARGV, 1, 7)

local stored = redis.call('HGET', webhooks, id)
if redis.sha1hex(stored or '') ~= read or (not stored and redis.call('HLEN', webhooks) >= tonumber(most)) then
  return 0
end
if record == '' then
  redis.call('HDEL', webhooks, id)
  redis.call('ZREM', due, member)
  redis.call('DEL', KEYS[3], KEYS[4])
  return 1
end
redis.call('HSET', webhooks, id, record)
redis.call('ZADD', due, due_ms, member)
for at = 8, #ARGV, 3 do
  local log = KEYS[tonumber(ARGV[at])]
  redis.call('ZADD', log, ARGV[at + 1], ARGV[at + 2])
  redis.call('ZREMRANGEBYRANK', log, 0, -tonumber(kept) - 1)
end
return 1
