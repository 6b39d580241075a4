-- Runs a list of commands if every guard holds. Returns 0, or the number of the first guard that doesn't.
-- ARGV: how many guards there are; for each, 'version', 'exists' or 'below', the number of its key, and a count;
-- then for each command, its name, the number of its key (0 for none), how many more arguments it has, and those.
local at = 2
for guard = 1, tonumber(ARGV[1]) do
  local key, count = KEYS[tonumber(ARGV[at + 1])], tonumber(ARGV[at + 2])
  if ARGV[at] == 'version' then
    if redis.call('XLEN', key) ~= count then return guard end
  elseif ARGV[at] == 'exists' then
    if redis.call('EXISTS', key) ~= count then return guard end
  elseif redis.call('ZCARD', key) >= count then
    return guard
  end
  at = at + 3
end
while at <= #ARGV do
  local key, last = KEYS[tonumber(ARGV[at + 1])], at + 2 + tonumber(ARGV[at + 2])
  if key then
    redis.call(ARGV[at], key, unpack(ARGV, at + 3, last))
  else
    redis.call(ARGV[at], unpack(ARGV, at + 3, last))
  end
  at = last + 1
end
return 0
