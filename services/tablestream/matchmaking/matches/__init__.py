"""The matches that matchmaking has started, until they are over."""
