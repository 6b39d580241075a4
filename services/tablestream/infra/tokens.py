"""Short-lived signed tokens, and the callers that they stand for."""

import time
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import Any

import jwt

from tablestream.infra.errors import Common
from tablestream.infra.settings import Settings, required

MAX_TOKEN_SECONDS = 86_400
"""No token lives longer, so no revocation needs to be kept longer."""

_ALGORITHM = "HS256"
_MAX_TOKEN_LENGTH = 2048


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


class Tokens:
    """Issues and checks tokens. Whether one is revoked is for `Revocations` to say."""

    def __init__(self, settings: Settings) -> None:
        key = required(
            settings.signing_key, "signing_key", "a secret of at least 32 characters, the same for all services"
        )
        self._keys = [key, *(old.get_secret_value() for old in settings.previous_signing_keys)]
        self._decode_cached = lru_cache(maxsize=16_384)(self._decode)

    def issue(self, caller: Caller, seconds: float) -> tuple[str, int]:
        """Return a token for `caller`, and when it expires, in seconds since 1970."""
        expires = int(time.time() + min(seconds, MAX_TOKEN_SECONDS - 1)) + 1
        claims: dict[str, Any] = {
            "sub": caller.subject,
            "role": caller.role.value,
            "gen": caller.generation,
            "exp": expires,
        }
        if caller.role is Role.BOT:
            claims["seat"] = caller.seat
        if caller.app is not None:
            claims["app"] = [caller.app.subject, caller.app.generation]
        return jwt.encode(claims, self._keys[0], _ALGORITHM), expires

    def verify(self, token: str) -> Caller:
        """Return the caller that a token stands for."""
        if len(token) > _MAX_TOKEN_LENGTH:
            raise Common.TOKEN_INVALID()
        caller = self._decode_cached(token)
        if caller.expires <= time.time():
            raise Common.TOKEN_EXPIRED()
        return caller

    def _decode(self, token: str) -> Caller:
        # The expiry is checked on every use, not here, since this answer is cached.
        options: Any = {"verify_exp": False, "require": ["sub", "exp", "role", "gen"]}
        for key in self._keys:
            try:
                claims = jwt.decode(token, key, [_ALGORITHM], options)
                role, app = Role(claims["role"]), Caller(Role.APP, *claims["app"]) if "app" in claims else None
                return Caller(role, claims["sub"], claims["gen"], claims.get("seat", 0), claims["exp"], app)
            except (jwt.InvalidTokenError, ValueError):
                continue
        raise Common.TOKEN_INVALID()
