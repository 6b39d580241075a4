"""Who can make a call."""

from dataclasses import dataclass
from enum import StrEnum


class Role(StrEnum):
    """What kind of caller a token stands for."""

    ANONYMOUS = "anonymous"
    PLAYER = "player"
    APP = "app"
    ORGANISER = "organiser"
    OPERATOR = "operator"
    SERVICE = "service"
    BOT = "bot"
    """A worker, playing one seat of one match."""
    TIMEKEEPER = "timekeeper"
    """A worker, allowed only to ask one match to check its deadlines."""
    WEBHOOK_SENDER = "webhook_sender"
    """A worker, allowed only to report what became of one batch of a webhook's events."""
    REVIEWER = "reviewer"
    """A worker, allowed only to read one finished match, without its players, and to hand in its review."""


ACCOUNTS = (Role.PLAYER, Role.APP, Role.ORGANISER, Role.OPERATOR, Role.SERVICE)
"""Everybody who has signed in, other than workers."""


ANYONE = (Role.ANONYMOUS, *ACCOUNTS)


@dataclass(frozen=True, slots=True)
class Caller:
    """Who is calling."""

    role: Role
    subject: str
    """The id of the player, app, organiser or operator; a service's name; a worker's match; or a network address."""
    generation: int = 0
    """Revoking an account's tokens raises its generation, which voids all earlier ones. For a BOT: its tenure."""
    seat: int = 0
    """A BOT's seat."""
    expires: float = float("inf")
    """When the token ends, in seconds since 1970."""
    app: "Caller | None" = None
    """For an app's user: the app that got this token, which is void as soon as the app's own is."""
    on_behalf_of: str = ""
    """For a SERVICE: the account that asked for this work. It grants nothing, and only says whose share is used."""
