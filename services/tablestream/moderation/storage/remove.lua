-- Removes a chat message, notes that, and tells the replicas that watch the match. Release 0.1.0 knows no removals.
-- KEYS: the list, that of its removed messages.
-- ARGV: the message's id, what is left of it, how many of those to keep, for how long (s), the channel, the announcement.
for _, message in ipairs(redis.call('LRANGE', KEYS[1], 0, -1)) do
  -- A message's first field is its id, after two bytes of protobuf.
  if string.sub(message, 3, 2 + #ARGV[1]) == ARGV[1] then
    redis.call('LREM', KEYS[1], 0, message)
    redis.call('RPUSH', KEYS[2], ARGV[2])
    redis.call('LTRIM', KEYS[2], -ARGV[3], -1)
    redis.call('EXPIRE', KEYS[2], ARGV[4])
    redis.call('SPUBLISH', ARGV[5], ARGV[6])
  end
end
