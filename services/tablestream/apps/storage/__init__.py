"""What is kept for apps in Redis."""
