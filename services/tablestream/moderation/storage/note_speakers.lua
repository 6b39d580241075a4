-- Notes that some players have spoken in a match. Returns, for each, whether they have been deleted.
-- KEYS: their indexes. ARGV: the match's member of an index.
local erased = {}
for number, index in ipairs(KEYS) do
  erased[number] = is_erased(index) and 1 or 0
  note_spoken(index, ARGV[1])
end
return erased
