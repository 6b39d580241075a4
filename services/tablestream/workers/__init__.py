"""Celery workers for AI seats, timeouts and webhooks. They hold no key, and use only the public API."""
