-- Adds an AI seat's task, if one is given, to the backlog. Then, if Celery's queue is empty, removes the task whose turn
-- it is. Returns the backlog's size, and that task and when it was added, if there is one.
-- The broker is never a cluster, so keys can be named here.
-- KEYS: Celery's queue. ARGV: what the backlog's keys start with, the time in seconds; and for a task: its id, its
-- arguments, its match, 'people' or 'ai', the backlog's limit, for how long a wait marks its match (ms), its accounts.
local PEOPLE_IN_A_ROW = 7
local FIRST_FEW = 8
local WORKING_MS = 15000

local prefix, now, id, task, match, kind, limit, mark_ms = unpack(ARGV, 1, 8)
local tasks = prefix .. 'tasks'

-- A round lists the accounts that have tasks of one kind, and a lane holds one account's, scored by their age.
local function round_of(of_kind) return prefix .. 'round:' .. of_kind end
local function lane_of(of_kind, account) return prefix .. 'lane:' .. of_kind .. ':' .. account end

-- Returns whether the task is in the backlog now.
local function add(accounts)
  local known = redis.call('HGET', tasks, id)
  if known then
    -- It keeps the seat's place, and brings a newer token or question.
    if cjson.decode(task).asked_version >= cjson.decode(known).asked_version then
      redis.call('HSET', tasks, id, task)
    end
    return true
  end
  local account, shortest
  for _, each in ipairs(accounts) do
    local length = redis.call('ZCARD', lane_of(kind, each))
    if not account or length < shortest then
      account, shortest = each, length
    end
  end
  if redis.call('HLEN', tasks) >= limit * (shortest < FIRST_FEW and 2 or 1) then
    return false
  end
  redis.call('HSET', tasks, id, task)
  redis.call('ZADD', lane_of(kind, account), now, id)
  if not redis.call('LPOS', round_of(kind), account) then
    redis.call('RPUSH', round_of(kind), account)
  end
  return true
end

local function next_kind()
  if redis.call('EXISTS', round_of('ai')) == 0 then
    return 'people'
  end
  if redis.call('EXISTS', round_of('people')) == 1 and redis.call('INCR', prefix .. 'passed') <= PEOPLE_IN_A_ROW then
    return 'people'
  end
  redis.call('DEL', prefix .. 'passed')
  return 'ai'
end

local function take()
  local of_kind = next_kind()
  local account = redis.call('LPOP', round_of(of_kind))
  if not account then
    redis.call('DEL', tasks) -- There are none, unless a broker that evicts keys has lost their places.
    return
  end
  local first, added = unpack(redis.call('ZPOPMIN', lane_of(of_kind, account)))
  if not first then
    return
  end
  if redis.call('EXISTS', lane_of(of_kind, account)) == 1 then
    redis.call('RPUSH', round_of(of_kind), account)
  end
  if of_kind == 'people' then
    -- Celery may hold it for a while, so it counts until a worker says that it has begun.
    redis.call('SADD', prefix .. 'people_sent', first)
    if redis.call('PTTL', prefix .. 'people_sent') < 0 then
      redis.call('PEXPIRE', prefix .. 'people_sent', WORKING_MS)
    end
  end
  -- Only workers empty Celery's queue.
  redis.call('SET', prefix .. 'working', 1, 'PX', WORKING_MS)
  local taken = redis.call('HGET', tasks, first)
  redis.call('HDEL', tasks, first)
  return taken or nil, taken and added or nil
end

local left_out = id and not add({unpack(ARGV, 9)})
local taken, added
if redis.call('LLEN', KEYS[1]) == 0 then
  taken, added = take()
end
if id and (left_out or redis.call('HEXISTS', tasks, id) == 1) then
  redis.call('SET', prefix .. 'delayed:' .. match, 1, 'PX', mark_ms)
end
return {redis.call('HLEN', tasks), taken, added}
