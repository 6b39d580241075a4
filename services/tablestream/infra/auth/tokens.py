"""Short-lived signed tokens, each of which stands for a caller."""

import time
from functools import lru_cache
from typing import Any

import jwt

from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.config.settings import Settings, required
from tablestream.infra.errors import CommonReason

MAX_TOKEN_SECONDS = 86_400
"""No token lives longer, so no revocation needs to be kept longer."""

_ALGORITHM = "HS256"
_MAX_TOKEN_LENGTH = 2048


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
        if caller.on_behalf_of:
            claims["for"] = caller.on_behalf_of
        return jwt.encode(claims, self._keys[0], _ALGORITHM), expires

    def verify(self, token: str) -> Caller:
        """Return the caller that a token stands for."""
        if len(token) > _MAX_TOKEN_LENGTH:
            raise CommonReason.TOKEN_INVALID()
        caller = self._decode_cached(token)
        if caller.expires <= time.time():
            raise CommonReason.TOKEN_EXPIRED()
        return caller

    def _decode(self, token: str) -> Caller:
        # The expiry is checked on every use, not here, since this answer is cached.
        options: Any = {"verify_exp": False, "require": ["sub", "exp", "role", "gen"]}
        for key in self._keys:
            try:
                claims = jwt.decode(token, key, [_ALGORITHM], options)
                role, app = Role(claims["role"]), Caller(Role.APP, *claims["app"]) if "app" in claims else None
                seat, on_behalf_of = claims.get("seat", 0), claims.get("for", "")
                return Caller(role, claims["sub"], claims["gen"], seat, claims["exp"], app, on_behalf_of)
            except (jwt.InvalidTokenError, ValueError):
                continue
        raise CommonReason.TOKEN_INVALID()
