"""Takes a deleted player's name and words out of a tournament's entries. Nothing that decides a result changes."""

import re
from itertools import count

from tablestream.api.store.v1.tournaments_pb2 import TournamentEntry, TournamentEvent
from tablestream.api.v1.tournament_pb2 import OrganiserAct
from tablestream.infra.ports import DELETED_NAME
from tablestream.tournaments.domain.acts import entrant_named
from tablestream.tournaments.domain.names import name_key
from tablestream.tournaments.domain.state import State

_NEUTRAL_TEAM = re.compile(r"team [0-9]+")
_WORDS = ("name", "description")


def entries_of(state: State, player_id: str) -> set[int]:
    """Return the ids of a player's place, and of the entries that were merged into it."""
    ids = {state.by_player[player_id]} if player_id in state.by_player else set()
    for dropped, kept in reversed(state.merged.items()):
        if kept in ids:
            ids.add(dropped)
    return ids


def names_account(act: OrganiserAct, account_id: str) -> bool:
    """Return whether an act was done by an account, or made it a co-organiser or none."""
    return account_id in (act.organiser_id, act.add_organiser.account_id, act.remove_organiser.account_id)


class Redaction:
    """What is to change in a log for one player. Applying it again changes nothing.

    A place that another account has taken over keeps its roster name, which is now that account's.
    """

    def __init__(self, state: State, player_id: str) -> None:
        self._player_id = player_id
        self._own = entries_of(state, player_id)
        first = state.by_player.get(player_id, 1)
        taken = set(state.teams).union(*state.named_teams.values())
        names = (name for number in count(first) if name_key(name := f"Team {number}") not in taken)
        named = sorted(state.named_teams.get(player_id, ()))
        self._teams = {key: next(names) for key in named if not _NEUTRAL_TEAM.fullmatch(key)}

    def apply(self, entry: TournamentEntry) -> bool:
        """Redact an entry, and return whether it changed."""
        before = entry.SerializeToString(deterministic=True)
        theirs = any(event.organiser_acted.organiser_id == self._player_id for event in entry.events[-1:])
        if sum(self._redact(event, theirs) for event in entry.events) or theirs:
            entry.request_hash = b""  # It could confirm a guess at what the request said.
        return entry.SerializeToString(deterministic=True) != before

    def _redact(self, event: TournamentEvent, theirs: bool) -> bool:
        """Return whether an event concerns the player. `theirs` says that it follows from their act as an organiser."""
        match event.WhichOneof("kind"):
            case "entered":
                return self._entered(event.entered)
            case "entrant_edited":
                return self._entrant_edited(event.entrant_edited)
            case "claimed":
                return event.claimed.entrant_id in self._own or event.claimed.holder.player_id == self._player_id
            case "merged":
                return event.merged.entrant_id in self._own
            case "code_issued" if event.code_issued.entrant_id in self._own:
                event.code_issued.claim_code = ""
            case "organiser_called" if event.organiser_called.player_id == self._player_id:
                event.organiser_called.call.text = ""
            case "organiser_acted":
                return self._act(event.organiser_acted)
            case "organiser_changed" if event.organiser_changed.organiser.id == self._player_id:
                event.organiser_changed.organiser.name = DELETED_NAME
            case "created":
                for organiser in event.created.tournament.organisers:
                    if organiser.id == self._player_id:
                        organiser.name = DELETED_NAME
                return False
            case "edited" if theirs:
                _unsay(event.edited)
            case "errand_given" if theirs and event.errand_given.correction.author_id:
                event.errand_given.correction.reason = "Corrected by the organiser."
            case _:
                return False
        return True

    def _entered(self, entered: TournamentEvent.Entered) -> bool:
        own = entered.entrant_id in self._own
        signed_up = entered.holder.player_id == self._player_id and not entered.name
        if own or signed_up:
            entered.name, entered.club, entered.claim_code = entered.name and DELETED_NAME, "", ""
        return self._rename_team(entered) or own or signed_up

    def _entrant_edited(self, edited: OrganiserAct.EditEntrant) -> bool:
        if own := edited.entrant_id in self._own:
            if edited.name:
                edited.name = DELETED_NAME
            if edited.club:
                edited.club = ""
        return self._rename_team(edited) or own

    def _rename_team(self, event: TournamentEvent.Entered | OrganiserAct.EditEntrant) -> bool:
        if neutral := event.team and self._teams.get(name_key(event.team)):
            event.team = neutral
        return bool(neutral)

    def _act(self, act: OrganiserAct) -> bool:
        if entrant_named(act) not in self._own and not names_account(act, self._player_id):
            return False
        act.reason = ""
        for named in (act.add_organiser, act.remove_organiser):
            if named.account_id == self._player_id:
                named.name = DELETED_NAME
        if act.organiser_id == self._player_id:
            act.organiser_name = DELETED_NAME
            if act.announce.text:
                act.announce.text = ""
            _unsay(act.edit)
        return True


def _unsay(edit: TournamentEvent.Edited | OrganiserAct.Edit) -> None:
    """Take the name and the description out of an edit, so that the tournament has those from before it."""
    if any(name in edit.fields for name in _WORDS):
        edit.fields[:] = [name for name in edit.fields if name not in _WORDS]
        edit.tournament.name = edit.tournament.description = ""
