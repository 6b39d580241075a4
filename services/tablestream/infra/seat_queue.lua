-- Adds an AI seat's task, if one is given, to the backlog. Then, if Celery's queue is empty, removes the task whose turn
-- it is. Returns the backlog's size, and that task and when it was added, if there is one.
-- The broker is never a cluster, so keys can be named here.
-- KEYS: Celery's queue. ARGV: what the backlog's keys start with, the time in seconds; and for a task: its id, its
-- arguments, its match, 'people' or 'ai', the backlog's limit, how long a mark lasts (ms), and its accounts.
local PEOPLE_IN_A_ROW = 7
local ALWAYS_ROOM_FOR = 8
local WORKING_MS = 10000

local prefix, now = ARGV[1], ARGV[2]
local tasks = prefix .. 'tasks'

-- A round lists the accounts that have tasks of one kind, and a lane holds one account's, scored by their age.
local function round_of(kind) return prefix .. 'round:' .. kind end
local function lane_of(kind, account) return prefix .. 'lane:' .. kind .. ':' .. account end

local function add(id, task, match, kind, limit, mark_ms, ...)
  local account, shortest
  for _, each in ipairs({...}) do
    local length = redis.call('ZCARD', lane_of(kind, each))
    if not account or length < shortest then
      account, shortest = each, length
    end
  end
  local known = redis.call('HEXISTS', tasks, id) == 1
  local fits = shortest < ALWAYS_ROOM_FOR or redis.call('HLEN', tasks) < tonumber(limit)
  if known or fits then
    redis.call('HSET', tasks, id, task) -- A known one keeps its place, and gets the newer token.
  end
  if known or not fits then
    redis.call('SET', prefix .. 'delayed:' .. match, 1, 'PX', mark_ms)
    return
  end
  redis.call('ZADD', lane_of(kind, account), now, id)
  if shortest == 0 then
    redis.call('RPUSH', round_of(kind), account)
  end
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
  local kind = next_kind()
  local account = redis.call('LPOP', round_of(kind))
  if not account then
    return
  end
  local id, added = unpack(redis.call('ZPOPMIN', lane_of(kind, account)))
  if redis.call('EXISTS', lane_of(kind, account)) == 1 then
    redis.call('RPUSH', round_of(kind), account)
  end
  local task = redis.call('HGET', tasks, id)
  redis.call('HDEL', tasks, id)
  redis.call('SET', prefix .. 'working', 1, 'PX', WORKING_MS)
  return task, added
end

if ARGV[3] then
  add(unpack(ARGV, 3))
end
local task, added
if redis.call('LLEN', KEYS[1]) == 0 then
  task, added = take()
end
return {redis.call('HLEN', tasks), task, added}
