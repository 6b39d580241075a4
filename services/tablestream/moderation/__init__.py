"""Reads and removes chat, and keeps mutes, blocks, silences and reports. It runs in matchmaking's process."""
