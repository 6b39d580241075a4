"""What every service stands on: errors, settings, access, gRPC, Redis, event logs and telemetry."""
