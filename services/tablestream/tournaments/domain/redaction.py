"""Takes a deleted player's name and words out of a tournament's entries. Nothing that decides a result changes."""

from itertools import count

from tablestream.api.store.v1.tournaments_pb2 import TournamentEntry, TournamentEvent
from tablestream.api.v1.tournament_pb2 import OrganiserAct
from tablestream.infra.ports import DELETED_NAME
from tablestream.tournaments.domain.competition import Entrant
from tablestream.tournaments.domain.names import name_key
from tablestream.tournaments.domain.state import State


def concerns(act: OrganiserAct, entrant_id: int) -> bool:
    """Return whether an organiser's act names an entrant."""
    kind = act.WhichOneof("kind")
    return kind is not None and getattr(getattr(act, kind), "entrant_id", 0) == entrant_id


class Redaction:
    """What is to change in a log for one entrant. Applying it again changes nothing."""

    def __init__(self, state: State, entrant: Entrant) -> None:
        self._entrant = entrant
        self._team_key = name_key(entrant.team)
        self._team = entrant.team
        if entrant.team and entrant.side == entrant.id and not entrant.name:  # They signed up first, and so named it.
            names = (f"Team {number}" for number in count(entrant.id))
            self._team = next(name for name in names if state.teams.get(name_key(name), [entrant.id])[0] == entrant.id)

    def apply(self, entry: TournamentEntry) -> bool:
        """Redact an entry, and return whether it changed."""
        before = entry.SerializeToString(deterministic=True)
        if sum(map(self._redact, entry.events)):
            entry.request_hash = b""  # It could confirm a guess at what the request said.
        return entry.SerializeToString(deterministic=True) != before

    def _redact(self, event: TournamentEvent) -> bool:
        entered, own = event.entered, self._entrant.id
        if entered.entrant_id == own:
            entered.name, entered.club, entered.claim_code = entered.name and DELETED_NAME, "", ""
        renamed = bool(entered.team) and self._team != self._entrant.team and name_key(entered.team) == self._team_key
        if renamed:
            entered.team = self._team
        if noted := concerns(event.organiser_acted, own):
            event.organiser_acted.reason = ""
        return renamed or noted or own in (entered.entrant_id, event.claimed.entrant_id)
