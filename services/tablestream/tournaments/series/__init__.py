"""Recurring events and leagues, made of ordinary tournaments."""
