"""Replaces a running stack's secrets. Everybody accepts a new one before anybody uses it.

Each step is saved before it is carried out, so a rotation that was interrupted is mended by running it again.
"""

from deploy.control.compose import containers, wait_until_ready
from deploy.control.programs import tell
from deploy.control.rollout import log_services, roll
from deploy.control.state import State, new_secret


def rotate_signing_key(state: State) -> None:
    """Sign with a new key. Tokens of the earlier keys stay good."""
    old, new = state.signing_keys, new_secret()
    for step, keys in (("accept", [*old, new]), ("sign with", [new, *old])):
        tell(f"Having the services {step} the new key.")
        state.signing_keys = keys
        state.save()
        roll(state)


def drop_previous_keys(state: State) -> None:
    """Void every token of the earlier keys."""
    # If a rotation stopped halfway, some replica may still sign with one of them.
    roll(state)
    del state.signing_keys[1:]
    state.save()
    roll(state)


def rotate_redis_passwords(state: State) -> None:
    """Give the log and the broker new passwords."""
    lists = (state.log_passwords, state.broker_passwords)
    tell("Having Redis accept the new passwords.")
    for passwords in lists:
        passwords.append(new_secret())
    _on_every_redis(state, "passwords")
    for passwords in lists:
        passwords.insert(0, passwords.pop())
    _on_every_redis(state, "passwords")
    roll(state)
    tell("Having Redis refuse the old passwords.")
    # The servers still accept these when they are told to drop the rest.
    for passwords in lists:
        del passwords[1:]
    _on_every_redis(state, "passwords")
    _on_every_redis(state, "disconnect")
    wait_until_ready(state, containers(state, [*log_services(state), "broker"]))


def _on_every_redis(state: State, action: str) -> None:
    state.save()
    for server in containers(state, [*log_services(state), "broker"]):
        # One that is down reads the passwords when it starts.
        if server.running:
            server.execute("sh", "/stack/redis.sh", action, doing="change the passwords")
