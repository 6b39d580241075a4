"""The queue, which forms tables from tickets."""
