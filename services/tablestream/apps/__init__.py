"""Apps' feeds of events, and their webhooks. It runs in matchmaking's process."""
