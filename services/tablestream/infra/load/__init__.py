"""Shares one event loop between callers: what each has used, who goes next, and who is turned away."""
