"""Has workers review finished matches, and keeps the reviews for a while. It runs in matchmaking's process."""
