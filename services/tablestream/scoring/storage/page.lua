-- Reads rows of one list in a sorted set, in time logarithmic in the size of the set.
-- KEYS: the set. ARGV: the list's name, the text to start at, how many rows to move on from there, how many to read.
-- Returns the list's length, the first row's index in it, how many rows rank above that one, and the rows.
local set, name = KEYS[1], ARGV[1]
local function rows_before(text) return redis.call('ZLEXCOUNT', set, '[' .. name, '(' .. name .. text) end

local total = rows_before('\255')
local first = math.max(0, rows_before(ARGV[2]) + tonumber(ARGV[3]))
local count = math.min(tonumber(ARGV[4]), total - first)
if count <= 0 then return {total, total, total, {}} end
local offset = redis.call('ZLEXCOUNT', set, '-', '(' .. name) + first
local rows = redis.call('ZRANGE', set, offset, offset + count - 1)
return {total, first, rows_before(string.match(rows[1], '^%S+', #name + 1)), rows}
