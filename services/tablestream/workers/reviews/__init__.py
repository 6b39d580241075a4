"""Reviews of finished matches: the task, and the analysis of an export."""
