"""Stubs generated from `proto/` by `make protos`."""
