"""Celery workers for AI seats and timeouts. They hold no key, and reach matches only through the public API."""
