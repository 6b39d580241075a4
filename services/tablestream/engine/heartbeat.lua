-- Notes that an engine is serving a partition, records an outage if none was, and leases the work that is due.
-- Returns Redis's time in ms, the recent outages as 'START-END ' pairs, and the leased members.
-- KEYS: the partition's heartbeat, its due work.
-- ARGV: the silence that counts as an outage (ms), the lease (ms), the most members to lease.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local last, outages = unpack(redis.call('HMGET', KEYS[1], 'last', 'outages'))
outages = outages or ''
if last and now - last >= tonumber(ARGV[1]) then
  if #outages > 2800 then
    outages = string.match(outages, '^%S+ (.*)')
  end
  outages = outages .. string.format('%d-%d ', last, now)
end
-- Every write costs an fsync, so an idle partition is written only a few times within the silence that counts.
if not last or now - last >= ARGV[1] / 5 then
  redis.call('HSET', KEYS[1], 'last', string.format('%d', now), 'outages', outages)
end
local due = redis.call('ZRANGEBYSCORE', KEYS[2], '-inf', string.format('%d', now), 'LIMIT', 0, ARGV[3])
for _, member in ipairs(due) do
  redis.call('ZADD', KEYS[2], string.format('%d', now + ARGV[2]), member)
end
return {now, outages, due}
