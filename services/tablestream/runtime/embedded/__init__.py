"""What a whole stack on one machine needs: a Redis of its own, child processes and a data folder. All of it blocks."""
