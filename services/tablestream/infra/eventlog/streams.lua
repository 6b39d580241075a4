-- Functions on a log: a stream whose entry ids are its versions, from 1-0 on.
-- In a tagged log, an entry's first field is a random tag. After a failover or a restore the same version can hold
-- another history, which the tag tells apart.

local function entry_id(version)
  return string.format('%d-0', version)
end

local function last_entry(log)
  return redis.call('XREVRANGE', log, '+', '-', 'COUNT', 1)[1]
end

local function last_version(log)
  local last = last_entry(log)
  return last and tonumber(string.match(last[1], '^%d+')) or 0
end

local function is_entry(entry, version, tag)
  if not entry then
    return tonumber(version) == 0
  end
  return entry[1] == entry_id(version) and entry[2][2] == tag
end

local function has_entry(log, version, tag)
  local id = entry_id(version)
  return is_entry(redis.call('XRANGE', log, id, id)[1], version, tag)
end

local function ends_at(log, version, tag)
  return is_entry(last_entry(log), version, tag)
end

-- Appends to a tagged log, if it ends where the writer thinks. An explicit id alone would accept a gap.
local function append_if(log, version, tag, new_tag, data)
  return ends_at(log, version, tag) and redis.call('XADD', log, entry_id(version + 1), 't', new_tag, 'e', data)
end
