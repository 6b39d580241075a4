-- Functions on due work: a sorted set whose members are scored by when they are due.

local function now_ms()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

local function due_by(due, time, most)
  return redis.call('ZRANGEBYSCORE', due, '-inf', string.format('%d', time), 'LIMIT', 0, most)
end

-- Returns members that are due, and puts them off, so that another replica takes them only if this one fails.
local function lease(due, time, ends, most)
  local members = due_by(due, time, most)
  for _, member in ipairs(members) do
    redis.call('ZADD', due, string.format('%d', ends), member)
  end
  return members
end
