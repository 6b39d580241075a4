"""Finds out which sealed matches are over. Scoring can't say, since it hears of none until it is unsealed."""

import asyncio
import random

from tablestream.infra.errors import Refusal
from tablestream.infra.match_setup import known_title
from tablestream.infra.rpc.peers import Peers
from tablestream.tournaments.domain.progress import sealed_matches
from tablestream.tournaments.domain.state import State

_ASKED_AT_ONCE = 32


async def finished_matches(peers: Peers, state: State) -> set[str]:
    """Ask the engine about a tournament's sealed matches, and return those that are over.

    If there are many it asks about a random sample, so that a large field costs the engine no more than a small one.
    """
    title, waiting = known_title(state.setup.title), sealed_matches(state)

    async def is_over(match_id: str) -> bool:
        try:
            return (await peers.get_match(title, match_id)).update.HasField("result")
        except Refusal:
            return False  # It hasn't started, or the engine is unavailable. It will be asked about again.

    asked = random.sample(waiting, min(len(waiting), _ASKED_AT_ONCE))
    answers = await asyncio.gather(*map(is_over, asked))
    return {match_id for match_id, over in zip(asked, answers, strict=True) if over}
