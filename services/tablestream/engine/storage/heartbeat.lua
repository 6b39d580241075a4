-- Notes that an engine is serving some partitions, records an outage where none was, and leases the work that is due.
-- Returns Redis's time in ms, each partition's recent outages as 'START-END ' pairs followed by a ';', and the
-- leased members. An outage may end in the future.
-- KEYS, for each partition: its heartbeat, its due work.
-- ARGV: the silence that counts as an outage (ms), the lease (ms), the most members to lease from each partition,
-- how long ago players could last reach this engine (ms), 1 if they can't now, 1 if the engine has just started, the
-- time that players get to reconnect (ms), and the start and end of a time in which the engine was too far behind, or 0.
local MOST_OUTAGES = 100

-- Adds an outage to a list that is in order and has no overlaps, and keeps it so.
local function with_outage(outages, start, finish)
  local before, after = {}, {}
  for from, to in string.gmatch(outages, '(%d+)-(%d+) ') do
    from, to = tonumber(from), tonumber(to)
    if to < start then
      before[#before + 1] = {from, to}
    elseif from > finish then
      after[#after + 1] = {from, to}
    else
      start, finish = math.min(start, from), math.max(finish, to)
    end
  end
  if #before >= MOST_OUTAGES then
    -- Many short stalls must not push out a long outage, which a slow match may have yet to make up for.
    local shortest = 1
    for n = 2, MOST_OUTAGES / 2 do
      shortest = before[n][2] - before[n][1] < before[shortest][2] - before[shortest][1] and n or shortest
    end
    table.remove(before, shortest)
  end
  local all = {}
  for _, list in ipairs({before, {{start, finish}}, after}) do
    for _, outage in ipairs(list) do
      all[#all + 1] = string.format('%d-%d ', outage[1], outage[2])
    end
  end
  return table.concat(all)
end

local now = now_ms()
local served, silence = now - ARGV[4], tonumber(ARGV[1])
local stall_start, stall_end = tonumber(ARGV[8]), tonumber(ARGV[9])
-- A running engine writes five times within the silence. To one that starts, two missing writes show that none runs.
local absence = ARGV[6] == '1' and silence * 2 / 5 or silence
local all_outages, leased = '', {}
for n = 1, #KEYS, 2 do
  local last, stored = unpack(redis.call('HMGET', KEYS[n], 'last', 'outages'))
  last, stored = tonumber(last), stored or ''
  local outages = stored
  if last and served - last >= absence then
    outages = with_outage(outages, last, served + ARGV[7])
  end
  if stall_end > 0 then
    outages = with_outage(outages, stall_start, stall_end)
  end
  -- Every write costs an fsync, so an idle partition is written only a few times within the silence that counts.
  if not last or served - last >= silence / 5 or outages ~= stored then
    last = last and math.max(last, served) or now
    redis.call('HSET', KEYS[n], 'last', string.format('%d', last), 'outages', outages)
  end
  -- An outage that goes on is told, with no end, but not stored: whoever is first reached again stores the whole of it.
  -- It is told before it is long enough to count, since a match's next entry can't make up for the time before this one.
  if ARGV[5] == '1' or now - last >= silence then
    local latest_end = tonumber(string.match(outages, '(%d+) $') or 0)
    outages = outages .. string.format('%d- ', math.max(last, latest_end))
  end
  all_outages = all_outages .. outages .. ';'
  for _, member in ipairs(lease(KEYS[n + 1], now, now + ARGV[2], ARGV[3])) do
    leased[#leased + 1] = member
  end
end
return {now, all_outages, leased}
