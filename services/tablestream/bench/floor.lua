-- One conditional append a move, and nothing else. KEYS: the logs. ARGV: a version and an entry for each.
for n, log in ipairs(KEYS) do
  redis.call('XADD', log, ARGV[2 * n - 1] .. '-0', 'e', ARGV[2 * n])
end
return 1
