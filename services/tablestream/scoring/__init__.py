"""Results, ratings, leaderboards and the Hall of Fame, all following from one ledger."""
