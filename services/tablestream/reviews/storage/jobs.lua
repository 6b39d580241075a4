-- Functions on one review's job. KEYS: the job, the backlog, the review, the kept reviews.
-- ARGV: the lease, and for how long a job is remembered, in milliseconds; then each script's own.

local job, backlog, review, kept = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local now, lease_ms, life_ms = now_ms(), tonumber(ARGV[1]), tonumber(ARGV[2])
local fields = redis.call('HMGET', job, 'state', 'lease', 'attempts', 'progress')
local state, attempts = fields[1], tonumber(fields[3] or 0)
local unfinished = state == 'waiting' or state == 'working'
local lapsed = unfinished and tonumber(fields[2]) <= now

local function renew(new_state, progress)
  redis.call('HSET', job, 'state', new_state, 'lease', string.format('%d', now + lease_ms), 'progress', progress)
  redis.call('PEXPIRE', job, life_ms)
  redis.call('ZADD', backlog, string.format('%d', now + life_ms), job)
  redis.call('PEXPIRE', backlog, life_ms)
end

local function fail()
  redis.call('HSET', job, 'state', 'failed')
  redis.call('PEXPIRE', job, life_ms)
  redis.call('ZREM', backlog, job)
end
