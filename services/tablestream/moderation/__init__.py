"""Mutes, blocks and reports of chat. It runs in matchmaking's process."""
