-- Returns the next cursor, and the ids among one page of states that hold a text.
-- KEYS: the states. ARGV: cursor, the page's size, the text.
local page, ids = redis.call('HSCAN', KEYS[1], ARGV[1], 'COUNT', ARGV[2]), {}
for i = 1, #page[2], 2 do
  if page[2][i + 1]:find(ARGV[3], 1, true) then
    ids[#ids + 1] = page[2][i]
  end
end
return {page[1], ids}
