"""The service that hosts matches. It knows no title, and runs once for each."""
