"""Has a real server in this process give refusals that it otherwise gives only by chance."""

from functools import wraps

from scripts.generate_reference import reason_tables
from tablestream.infra.errors import Code, Refusal

REASONS = [reason for table in reason_tables() for reason in table]


def unheard_of():
    """Return a refusal by a later release, which a client can get through only by reading its `retry`."""
    return Refusal(Code.ABORTED, "UNHEARD_OF", "Try again.", {"retry": "yes"})


def refusing(monkeypatch, servicer, *methods):
    """Return a list of refusals, of which each call of these methods takes one first. Use it before the start."""
    waiting = []

    def patched(method):
        @wraps(method)
        async def call(*arguments):
            if waiting:
                raise waiting.pop(0)
            return await method(*arguments)

        return call

    for name in methods:
        monkeypatch.setattr(servicer, name, patched(getattr(servicer, name)))
    return waiting
