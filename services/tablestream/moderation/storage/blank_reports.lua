-- Drops one of the two texts from reports.
-- KEYS: the reports. ARGV: the field.
for _, report in ipairs(KEYS) do
  redis.call('HDEL', report, ARGV[1])
end
