-- Puts a spare index in the place of the served one, if it has read the whole ledger. Returns 1 if so.
-- KEYS: the ledger, the spare records and lists, the served records and lists.
if tonumber(redis.call('HGET', KEYS[2], 'position') or 0) ~= last_version(KEYS[1]) then return 0 end
for spare = 2, 3 do
  local served = KEYS[spare + 2]
  redis.call('UNLINK', served) -- RENAME alone would free a large key while Redis waits.
  if redis.call('EXISTS', KEYS[spare]) == 1 then
    redis.call('RENAME', KEYS[spare], served)
    redis.call('PERSIST', served)
  end
end
return 1
