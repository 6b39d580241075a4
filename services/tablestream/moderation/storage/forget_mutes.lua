-- Drops all of a player's mutes and blocks.
-- KEYS: the two lists, the set of those who have either. ARGV: the player.
redis.call('DEL', KEYS[1], KEYS[2])
redis.call('SREM', KEYS[3], ARGV[1])
