-- Hands a consumer entries of an outbox: those it still holds, else those that another has held too long, else new ones.
-- KEYS: the outbox. ARGV: the group, the consumer, how many, and how long is too long in ms.
local outbox, group, consumer, count = KEYS[1], ARGV[1], ARGV[2], ARGV[3]
if redis.call('XLEN', outbox) == 0 then return {} end
redis.pcall('XGROUP', 'CREATE', outbox, group, '0') -- It is there already, but for the first time.

local function read(from)
  local found = redis.call('XREADGROUP', 'GROUP', group, consumer, 'COUNT', count, 'STREAMS', outbox, from)
  return found and found[1] and found[1][2] or {}
end

local entries = read('0')
if #entries == 0 then entries = redis.call('XAUTOCLAIM', outbox, group, consumer, ARGV[4], '0', 'COUNT', count)[2] end
if #entries == 0 then entries = read('>') end
return entries
