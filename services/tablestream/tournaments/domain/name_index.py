"""Knows which names in a tournament's field look alike, so that no call has to go through the field to tell."""

from collections import Counter, OrderedDict
from collections.abc import Iterator
from itertools import chain, islice, takewhile

from tablestream.infra.look_alikes import draws_something, look_alike_key
from tablestream.tournaments.domain.competition import Entrant
from tablestream.tournaments.domain.names import numbered, seems_numbered
from tablestream.tournaments.domain.state import State

FRESH_SECONDS = 5
MAX_REFRESHED = 200


class LookAlikes:
    """The names of a field's entrants, or of its teams, by their numbers."""

    def __init__(self, placeholder: str) -> None:
        """`placeholder` is shown for a stored name that draws nothing."""
        self._placeholder = placeholder
        self._names: dict[int, tuple[str, str]] = {}
        self._counts: Counter[str] = Counter()

    def put(self, number: int, name: str) -> None:
        """Note what somebody is called now."""
        if number in self._names and self._names[number][0] == name:
            return
        self.drop(number)
        key = look_alike_key(name)
        self._names[number] = name, key
        self._counts[key] += 1

    def drop(self, number: int) -> None:
        """Forget somebody's name, if it is known."""
        if key := self._names.pop(number, ("", ""))[1]:
            self._counts[key] -= 1
            if not self._counts[key]:
                del self._counts[key]

    def shown(self, number: int, name: str) -> str:
        """Return a name as it is shown: with its number, if it could be taken for another's."""
        self.put(number, name)
        if not draws_something(name):
            return numbered(self._placeholder, number)
        shared = self._counts[self._names[number][1]] > 1
        return numbered(name, number) if shared or seems_numbered(name) else name


class NameIndex:
    """One replica's index of a tournament's names.

    The log has the names of teams and of the roster. Those who signed up go by their accounts' names, which can change
    at any time: the index holds what was last looked up, and says whose turn it is to be looked up again.
    """

    def __init__(self) -> None:
        self.entrants = LookAlikes("Entrant")
        self.teams = LookAlikes("Team")
        self.unknown: dict[int, Entrant] = {}
        """Entrants who signed up, and haven't been looked up yet."""
        self._looked_up: OrderedDict[int, tuple[Entrant, float]] = OrderedDict()
        self._entrant_count = self._change_count = 0

    def catching_up(self, state: State) -> Iterator[None]:
        """Take in the entrants and teams that a state has gained or renamed, in short steps."""
        newcomers = range(self._entrant_count + 1, len(state.entrants) + 1)
        for entrant_id in chain(newcomers, state.name_changes[self._change_count :]):
            self._note(state.entrants[entrant_id])
            yield
        self._entrant_count, self._change_count = len(state.entrants), len(state.name_changes)

    def take_stale(self, now: float) -> list[Entrant]:
        """Return some of those whose names were looked up longest ago. The next caller gets others."""
        oldest = islice(self._looked_up.values(), MAX_REFRESHED)
        stale = [entrant for entrant, _ in takewhile(lambda item: item[1] <= now - FRESH_SECONDS, oldest)]
        for entrant in stale:
            self._touch(entrant, now)
        return stale

    def learn(self, entrant: Entrant, name: str, now: float) -> None:
        """Note the name that an entrant's account has."""
        noted = self.unknown.get(entrant.id) or self._looked_up.get(entrant.id, (None, 0))[0]
        if noted is not None and noted.holder == entrant.holder:  # The place may have changed during the look-up.
            self.entrants.put(entrant.id, name)
            self.unknown.pop(entrant.id, None)
            self._touch(entrant, now)

    def _note(self, entrant: Entrant) -> None:
        self.unknown.pop(entrant.id, None)
        self._looked_up.pop(entrant.id, None)
        if entrant.name:
            self.entrants.put(entrant.id, entrant.name)
        elif entrant.holder is not None:
            self.unknown[entrant.id] = entrant
        else:
            self.entrants.drop(entrant.id)
        if entrant.team and entrant.side == entrant.id:
            self.teams.put(entrant.id, entrant.team)
        else:
            self.teams.drop(entrant.id)

    def _touch(self, entrant: Entrant, now: float) -> None:
        self._looked_up[entrant.id] = entrant, now
        self._looked_up.move_to_end(entrant.id)
