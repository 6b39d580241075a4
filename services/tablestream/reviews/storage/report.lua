-- Takes a worker's news. ARGV: …, its kind, its value, for how long a review is kept, and how many are.
-- Returns 1 if the review was still wanted. A worker that was given up for lost may finish it all the same.
if not unfinished or attempts == 0 then
  return 0
end
if ARGV[3] == 'progress' then
  renew('working', ARGV[4])
elseif ARGV[3] == 'failed' then
  fail()
else
  redis.call('SET', review, ARGV[4], 'PX', ARGV[5])
  redis.call('DEL', job)
  redis.call('ZREM', backlog, job)
  redis.call('ZADD', kept, string.format('%d', now), review)
  redis.call('PEXPIRE', kept, ARGV[5])
  -- A few at a time, so that lowering the limit makes no long script.
  for _ = 1, math.min(redis.call('ZCARD', kept) - tonumber(ARGV[6]), 10) do
    redis.call('DEL', redis.call('ZPOPMIN', kept)[1])
  end
end
return 1
