"""What the engines, which take and deliver chat, share with the moderation service, which reads and removes it."""
