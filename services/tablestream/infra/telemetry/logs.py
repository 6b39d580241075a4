"""Sets up structured logging."""

import logging
import sys

import structlog

from tablestream.infra.config.settings import PeerSettings


def configure_logging(settings: PeerSettings) -> None:
    """Send one line an event to standard error. Values are quoted, and tracebacks never show variables."""
    text = structlog.dev.ConsoleRenderer(
        colors=False, repr_native_str=True, exception_formatter=structlog.dev.plain_traceback
    )
    json = [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso", utc=True),
            *(json if settings.log_format == "json" else [text]),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(logging.getLevelNamesMapping()[settings.log_level.upper()]),
        logger_factory=structlog.PrintLoggerFactory(sys.stderr),
    )
