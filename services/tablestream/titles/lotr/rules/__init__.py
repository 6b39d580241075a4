"""The rules. `agenda` says which function handles each frame and each action."""
