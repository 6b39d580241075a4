"""Browsers' way in: the public API over Connect and gRPC-Web, and the web table."""
