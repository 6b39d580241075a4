"""What every service is built on: errors, settings, access, gRPC, Redis, event logs and telemetry."""
