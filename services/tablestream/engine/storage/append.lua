-- Appends one entry each to any number of matches, with its due work and, at a match's end, its result.
-- Returns a string with a 1 for each entry that is in the log, and a 0 for each that lost a race.
-- KEYS, for each entry: the match's log, its partition's due work and, if it has a result, its partition's outbox.
-- ARGV: the news channel; then one for each entry: its version and the sizes of six parts, in four bytes each, and the
--       parts: the previous entry's tag, its own, the record, changes to the due work, the result, and its line of news.
local function read(entry)
  local version, a, b, c, d, e, _, at = struct.unpack('<I4I4I4I4I4I4I4', entry)
  local function part(size)
    at = at + size
    return string.sub(entry, at - size, at - 1)
  end
  return version, part(a), part(b), part(c), part(d), part(e), string.sub(entry, at)
end

local verdicts, news, key = {}, {}, 1
for n = 1, #ARGV - 1 do
  local version, previous_tag, tag, record, changes, finished, line = read(ARGV[n + 1])
  local log, due, outbox = KEYS[key], KEYS[key + 1], KEYS[key + 2]
  key = key + (finished == '' and 2 or 3)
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
    news[#news + 1] = line
    verdicts[n] = '1'
  else
    -- The same call can arrive twice.
    verdicts[n] = has_entry(log, version, tag) and '1' or '0'
  end
end
if #news > 0 then
  redis.call('PUBLISH', ARGV[1], table.concat(news))
end
return table.concat(verdicts)
