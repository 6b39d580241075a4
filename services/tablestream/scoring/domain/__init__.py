"""What results count for: places, ratings, careers and corrections. Nothing here is async or does I/O."""
