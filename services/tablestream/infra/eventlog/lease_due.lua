#!lua flags=allow-oom
-- KEYS: the due work. ARGV: now, when the lease ends, the most to take.
return lease(KEYS[1], ARGV[1], ARGV[2], ARGV[3])
