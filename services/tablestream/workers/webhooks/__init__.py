"""Posts webhooks' messages, which come signed, and reports what became of them."""
