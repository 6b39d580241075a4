"""Serves gRPC methods, and calls those of other services."""
