-- Shared by the scripts that read or extend a tournament's log.

local function now_ms()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

-- An entry's tag is its first field. After a failover or a restore, the same version can have another tag.
local function has(entry, version, tag)
  if not entry then
    return version == '0'
  end
  return entry[1] == version .. '-0' and entry[2][2] == tag
end

local function ends_at(log, version, tag)
  return has(redis.call('XREVRANGE', log, '+', '-', 'COUNT', 1)[1], version, tag)
end

-- The arguments from `first` on are rows, each after a + or a -.
local function change_lists(lists, first)
  for i = first, #ARGV do
    if ARGV[i]:sub(1, 1) == '+' then
      redis.call('ZADD', lists, 0, ARGV[i]:sub(2))
    else
      redis.call('ZREM', lists, ARGV[i]:sub(2))
    end
  end
end
