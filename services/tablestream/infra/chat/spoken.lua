-- The index by which a player's chat is found: in each partition, a sorted set of `TITLE MATCH`, scored by when that was
-- last known to hold words of theirs. An entry lapses unless moderation's daily search renews it.

local SPOKEN_SECONDS = 3 * 86400
local ERASED = 'erased'

local function is_erased(index)
  return redis.call('ZSCORE', index, ERASED)
end

local function note_spoken(index, member)
  local now = tonumber(redis.call('TIME')[1])
  redis.call('ZADD', index, now, member)
  redis.call('ZREMRANGEBYSCORE', index, '-inf', now - SPOKEN_SECONDS)
  redis.call('EXPIRE', index, SPOKEN_SECONDS)
end
