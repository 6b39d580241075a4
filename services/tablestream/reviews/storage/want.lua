-- Says how a review stands, and keeps its job alive. ARGV: …, the backlog's limit, the most attempts, '1' to add it.
local done = redis.call('GET', review)
if done then
  return {'done', done}
end
if not state then
  if redis.call('ZCOUNT', backlog, string.format('(%d', now), '+inf') >= tonumber(ARGV[3]) then
    return {'full', ''}
  elseif ARGV[5] ~= '1' then
    return {'absent', ''}
  end
  redis.call('ZREMRANGEBYSCORE', backlog, '-inf', string.format('%d', now))
  renew('waiting', 0)
  return {'added', ''}
end
if not lapsed then
  return {state, fields[4]}
end
if attempts >= tonumber(ARGV[4]) then
  fail()
  return {'failed', ''}
end
renew('waiting', 0)
return {state == 'working' and 'lost' or 'overdue', ''}
