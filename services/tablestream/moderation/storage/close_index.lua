-- Marks a deleted player's index, so that no engine takes another message of theirs in this partition.
-- KEYS: the index.
note_spoken(KEYS[1], ERASED)
