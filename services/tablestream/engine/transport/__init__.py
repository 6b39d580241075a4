"""A title's gRPC methods."""
