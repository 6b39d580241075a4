-- Notes that an engine is serving some partitions, records an outage where none was, and leases the work that is due.
-- Returns Redis's time in ms, each partition's recent outages as 'START-END ' pairs followed by a ';', and the
-- leased members.
-- KEYS, for each partition: its heartbeat, its due work.
-- ARGV: the silence that counts as an outage (ms), the lease (ms), the most members to lease from each partition,
-- how long ago players could last reach this engine (ms), and 1 if they can't now.
local now = now_ms()
local served, silence = now - ARGV[4], tonumber(ARGV[1])
local all_outages, leased = '', {}
for n = 1, #KEYS, 2 do
  local last, outages = unpack(redis.call('HMGET', KEYS[n], 'last', 'outages'))
  outages = outages or ''
  if last and served - last >= silence then
    if #outages > 2800 then
      outages = string.match(outages, '^%S+ (.*)')
    end
    outages = outages .. string.format('%d-%d ', last, served)
  end
  -- Every write costs an fsync, so an idle partition is written only a few times within the silence that counts.
  if not last or served - last >= silence / 5 then
    last = last and served or now
    redis.call('HSET', KEYS[n], 'last', string.format('%d', last), 'outages', outages)
  end
  -- An outage that goes on is told, with no end, but not stored: whoever is first reached again stores the whole of it.
  -- It is told before it is long enough to count, since a match's next entry can't make up for the time before this one.
  if ARGV[5] == '1' or now - last >= silence then
    outages = outages .. string.format('%d- ', last)
  end
  all_outages = all_outages .. outages .. ';'
  for _, member in ipairs(lease(KEYS[n + 1], now, now + ARGV[2], ARGV[3])) do
    leased[#leased + 1] = member
  end
end
return {now, all_outages, leased}
