"""Answers questions about results, ratings and the Hall of Fame."""
