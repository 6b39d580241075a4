"""What `deploy/stack` does: it builds, starts and changes the Compose stack."""
