-- Changes the lists of tournaments. The arguments from `first` on are rows, each after a + or a -.
local function change_lists(lists, first)
  for i = first, #ARGV do
    if ARGV[i]:sub(1, 1) == '+' then
      redis.call('ZADD', lists, 0, ARGV[i]:sub(2))
    else
      redis.call('ZREM', lists, ARGV[i]:sub(2))
    end
  end
end
