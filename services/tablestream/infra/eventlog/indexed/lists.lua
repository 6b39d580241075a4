-- Changes the lists. The arguments from `first` on are rows, each after a + or a -.
-- It then publishes the log's id, and those of the players who are new to it, on a channel named as the lists.
local function change_lists(lists, id, first)
  local news = {id}
  for i = first, #ARGV do
    if ARGV[i]:sub(1, 1) ~= '+' then
      redis.call('ZREM', lists, ARGV[i]:sub(2))
    elseif redis.call('ZADD', lists, 0, ARGV[i]:sub(2)) == 1 then
      news[#news + 1] = ARGV[i]:match('^%+player:(%S+)')
    end
  end
  redis.call('SPUBLISH', lists, table.concat(news, ' '))
end
