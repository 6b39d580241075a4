"""Takes finished matches from the engines, and records them in the ledger."""
