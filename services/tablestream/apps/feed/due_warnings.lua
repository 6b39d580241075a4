-- Returns Redis's time, on which deadlines are, and the seats whose warnings are due, each with its warning.
-- KEYS: warnings' due times, warnings. ARGV: the most to return.
local now, found = now_ms(), {}
for at, seat in ipairs(due_by(KEYS[1], now, ARGV[1])) do
  found[at] = {seat, redis.call('HGET', KEYS[2], seat)}
end
return {now, found}
