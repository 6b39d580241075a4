"""The connection to Redis, and what it takes to use it safely."""
