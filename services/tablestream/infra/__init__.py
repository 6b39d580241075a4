"""What every service stands on: settings, errors, tokens, limits, Redis and gRPC serving."""
