-- Keeps a chat message among the latest, and tells the replicas that watch the match. If one with its request id is
-- there, or has been removed, returns that one's content digest instead. Returns 0 if its author has been deleted.
-- KEYS: the list, that of its removed messages, the author's index.
-- ARGV: the request's digest, the length of a content digest, the message, how many to keep, for how long (s),
--       the announcement, the match's member of the index, and those of `publish_notice`.
if is_erased(KEYS[3]) then
  return 0
end
for list = 1, 2 do
  for _, earlier in ipairs(redis.call('LRANGE', KEYS[list], 0, -1)) do
    -- A message's first field is its id, which is the two digests, after two bytes of protobuf.
    if string.sub(earlier, 3, 2 + #ARGV[1]) == ARGV[1] then
      return string.sub(earlier, 3 + #ARGV[1], 2 + #ARGV[1] + ARGV[2])
    end
  end
end
redis.call('RPUSH', KEYS[1], ARGV[3])
redis.call('LTRIM', KEYS[1], -ARGV[4], -1)
redis.call('EXPIRE', KEYS[1], ARGV[5])
note_spoken(KEYS[3], ARGV[7])
publish_notice(ARGV[6])
