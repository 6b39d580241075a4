"""El Grande's rules. `agenda` says which function handles each frame."""
