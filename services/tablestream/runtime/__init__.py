"""Puts services together and runs them: one in a process, or a whole stack on one machine."""
