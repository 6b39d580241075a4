-- Appends one entry each to any number of matches, with its due work, its events for apps and, at a match's end, its result.
-- Returns a string with a 1 for each entry that is in the log, and a 0 for each that lost a race.
-- KEYS, for each entry: the match's log, its partition's due work, its partition's outbox if it has a result, and its
--       partition's outbox for apps if it has events for them.
-- ARGV: the four of `Channels.append_arguments`; then one for each entry: its version and the sizes of seven parts, in four
--       bytes each, a byte that is 1 if the match is over, those parts, and its line of news. The parts are the previous
--       entry's tag, its own, the record, changes to the due work, the result, the events for apps, and the match's channel.
local marker_suffix, endings, legacy, legacy_elsewhere = unpack(ARGV, 1, 4)

local function read(entry)
  local version, a, b, c, d, e, f, g, over, at = struct.unpack('<I4I4I4I4I4I4I4I4B', entry)
  local function part(size)
    at = at + size
    return string.sub(entry, at - size, at - 1)
  end
  return version, over == 1, part(a), part(b), part(c), part(d), part(e), part(f), part(g), string.sub(entry, at)
end

-- The writer subscribes to a channel and to its marker together, and needn't hear of its own entry.
local function others_listen(channel)
  local counts = redis.call('PUBSUB', 'SHARDNUMSUB', channel, channel .. marker_suffix)
  return counts[2] > counts[4]
end

local verdicts, news, key = {}, {}, 1
for n = 1, #ARGV - 4 do
  local version, over, previous_tag, tag, record, changes, finished, for_apps, channel, line = read(ARGV[n + 4])
  local log, due, outbox = KEYS[key], KEYS[key + 1], KEYS[key + 2]
  key = key + 2 + (finished == '' and 0 or 1) + (for_apps == '' and 0 or 1)
  if append_if(log, version - 1, previous_tag, tag, record) then
    for time, member in string.gmatch(changes, '(%d+) ([^\n]+)') do
      if time == '0' then
        redis.call('ZREM', due, member)
      else
        redis.call('ZADD', due, time, member)
      end
    end
    if finished ~= '' then
      redis.call('XADD', outbox, '*', 'e', finished)
    end
    if for_apps ~= '' then
      redis.call('XADD', KEYS[key - 1], '*', 'e', for_apps)
    end
    if others_listen(channel) then
      redis.call('SPUBLISH', channel, line)
    end
    if over then
      redis.call('PUBLISH', endings, line)
    end
    news[#news + 1] = line
    verdicts[n] = '1'
  else
    -- The same call can arrive twice.
    verdicts[n] = has_entry(log, version, tag) and '1' or '0'
  end
end
if #news > 0 then
  publish_legacy(legacy, legacy_elsewhere, table.concat(news))
end
return table.concat(verdicts)
