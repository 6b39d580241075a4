"""Backs a store up while its services run, and restores it into an empty Redis."""
