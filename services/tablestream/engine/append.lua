-- Appends one entry each to any number of matches, with its due work and, at a match's end, its result.
-- Returns a string with a 1 for each entry that is in the log, and a 0 for each that lost a race.
-- KEYS, for each entry: the match's log, its partition's due work, its partition's outbox.
-- ARGV: the news channel; then for each entry: version, the previous entry's tag, its own tag, the record,
--       changes to the due work, the finished match or '', and its line of news.
local verdicts, news = {}, {}
for n = 0, #KEYS / 3 - 1 do
  local log, due, outbox = KEYS[3 * n + 1], KEYS[3 * n + 2], KEYS[3 * n + 3]
  local version, previous_tag, tag, record, changes, finished, line = unpack(ARGV, 7 * n + 2, 7 * n + 8)
  local id = version .. '-0'
  local last = redis.call('XREVRANGE', log, '+', '-', 'COUNT', 1)[1]
  -- An explicit id alone would accept a gap, and after a failover a version can hold another history.
  local follows = version == '1' and not last
    or last and last[1] == (version - 1) .. '-0' and last[2][2] == previous_tag
  if follows then
    redis.call('XADD', log, id, 't', tag, 'e', record)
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
    verdicts[n + 1] = '1'
  else
    -- The same call can arrive twice.
    local same = redis.call('XRANGE', log, id, id)[1]
    verdicts[n + 1] = same and same[2][2] == tag and '1' or '0'
  end
end
if #news > 0 then
  redis.call('PUBLISH', ARGV[1], table.concat(news))
end
return table.concat(verdicts)
