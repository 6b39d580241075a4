"""The rules. `agenda` says which function handles each frame."""
