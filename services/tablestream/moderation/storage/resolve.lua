-- Stores one moderator's resolution of a report, unless the report has just expired.
-- KEYS: the report, the moderator's index of open reports. ARGV: the field, the resolution, the report's member.
if redis.call('EXISTS', KEYS[1]) == 1 then
  redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
  redis.call('ZREM', KEYS[2], ARGV[3])
end
