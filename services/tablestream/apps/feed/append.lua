-- Adds events to apps' feeds, each at most once, and keeps the warnings of deadlines in step with them.
-- KEYS: relayed, news, warnings, warnings' due times, then feeds.
-- ARGV: how many microseconds and how many events a feed keeps; then the seven fields of each `Addition`, with the
--       number of its feed's key after them.
local relayed, news, warnings, warnings_due = unpack(KEYS, 1, 4)
local kept_us, most = tonumber(ARGV[1]), tonumber(ARGV[2])
local time = redis.call('TIME')
local now_us = time[1] * 1000000 + time[2]

local function is_after(id, other)
  local ms, sequence = string.match(id, '(%d+)-(%d+)')
  local other_ms, other_sequence = string.match(other, '(%d+)-(%d+)')
  return tonumber(ms) > tonumber(other_ms) or (ms == other_ms and tonumber(sequence) > tonumber(other_sequence))
end

local taken, reached, ends, grown = {}, {}, {}, {}

local function is_new(outbox, entry, seat, event)
  if outbox == '' then
    return seat == '' or redis.call('HGET', warnings, seat) == event
  end
  taken[outbox] = taken[outbox] or redis.call('HGET', relayed, outbox) or '0-0'
  reached[outbox] = is_after(entry, taken[outbox]) and entry or nil
  return reached[outbox]
end

for at = 3, #ARGV, 8 do
  local outbox, entry, app, event, seat, warning, warning_ms, key = unpack(ARGV, at, at + 7)
  if is_new(outbox, entry, seat, event) then
    if app ~= '' then
      local feed = KEYS[tonumber(key)]
      if not ends[feed] then
        ends[feed], grown[#grown + 1] = last_version(feed), app
      end
      -- A position is a time where it can be, so that a restore or a failover never has one used again.
      local position = math.max(ends[feed] + 1, now_us)
      redis.call('XADD', feed, entry_id(position), 'p', string.format('%d', ends[feed]), 'e', event)
      ends[feed] = position
    end
    if warning ~= '' then
      redis.call('HSET', warnings, seat, warning)
      redis.call('ZADD', warnings_due, warning_ms, seat)
    elseif seat ~= '' then
      redis.call('HDEL', warnings, seat)
      redis.call('ZREM', warnings_due, seat)
    end
  end
end
for outbox, entry in pairs(reached) do
  redis.call('HSET', relayed, outbox, entry)
end

-- A feed is trimmed seldom and by a tenth, since a backup must copy a trimmed stream again from its start.
for feed in pairs(ends) do
  if redis.call('XLEN', feed) > most * 1.1 then
    redis.call('XTRIM', feed, 'MAXLEN', most)
  end
  local oldest = redis.call('XRANGE', feed, '-', '+', 'COUNT', 1)[1][1]
  if tonumber(string.match(oldest, '^%d+')) < now_us - kept_us * 1.1 then
    redis.call('XTRIM', feed, 'MINID', entry_id(now_us - kept_us))
  end
end
if #grown > 0 then
  redis.call('XADD', news, 'MAXLEN', '~', 100, '*', 'e', table.concat(grown, ' '))
end
