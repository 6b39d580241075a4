"""An event-sourced backend that hosts board games online."""
