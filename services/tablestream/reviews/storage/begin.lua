-- Gives a waiting review to one worker. Returns 1 if it is this one.
if state ~= 'waiting' then
  return 0
end
renew('working', 0)
redis.call('HINCRBY', job, 'attempts', 1)
return 1
