"""Each app's feed: how events get into it, and how they are read."""
