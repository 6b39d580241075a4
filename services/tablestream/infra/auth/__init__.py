"""Who is calling, and whether they may: tokens, revocations and rate limits."""
