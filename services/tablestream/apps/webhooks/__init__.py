"""Webhooks: readers of the feeds, which have workers post each event to its app's server."""
