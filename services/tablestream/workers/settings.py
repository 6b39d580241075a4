"""A worker's settings. It has none for the log or the signing key."""

from pydantic import Field

from tablestream.infra.config.settings import BrokerSettings, PeerSettings


class WorkerSettings(PeerSettings, BrokerSettings):
    """Workers."""

    review_niceness: int = Field(
        19, ge=0, le=19, description="The `reviews` worker's niceness. At 19 it yields to the `bots` worker, at 10."
    )
