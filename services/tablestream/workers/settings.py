"""A worker's settings. It has none for the log or the signing key."""

from tablestream.infra.config.settings import BrokerSettings, PeerSettings


class WorkerSettings(PeerSettings, BrokerSettings):
    """Where the broker and the engines are."""
