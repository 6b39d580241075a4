"""Knows which names in a tournament's field look alike, so that no call has to go through the field to tell."""

from collections import Counter, OrderedDict
from collections.abc import Iterator
from itertools import islice, takewhile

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
        old_name, old_key = self._names.get(number, (None, ""))
        if name == old_name:
            return
        if old_key:
            self._counts[old_key] -= 1
            if not self._counts[old_key]:
                del self._counts[old_key]
        key = look_alike_key(name)
        self._names[number] = name, key
        self._counts[key] += 1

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
        self._entrant_count = self._team_count = 0

    def catching_up(self, state: State) -> Iterator[None]:
        """Take in the entrants and teams that a state has gained, in short steps."""
        for entrant_id in range(self._entrant_count + 1, len(state.entrants) + 1):
            if name := state.entrants[entrant_id].name:
                self.entrants.put(entrant_id, name)
            else:
                self.unknown[entrant_id] = state.entrants[entrant_id]
            yield
        for first, *_ in islice(reversed(state.teams.values()), len(state.teams) - self._team_count):
            self.teams.put(first, state.entrants[first].team)
            yield
        self._entrant_count, self._team_count = len(state.entrants), len(state.teams)

    def take_stale(self, now: float) -> list[Entrant]:
        """Return some of those whose names were looked up longest ago. The next caller gets others."""
        oldest = islice(self._looked_up.values(), MAX_REFRESHED)
        stale = [entrant for entrant, _ in takewhile(lambda item: item[1] <= now - FRESH_SECONDS, oldest)]
        for entrant in stale:
            self._touch(entrant, now)
        return stale

    def learn(self, entrant: Entrant, name: str, now: float) -> None:
        """Note the name that an entrant's account has."""
        self.entrants.put(entrant.id, name)
        self.unknown.pop(entrant.id, None)
        self._touch(entrant, now)

    def _touch(self, entrant: Entrant, now: float) -> None:
        self._looked_up[entrant.id] = entrant, now
        self._looked_up.move_to_end(entrant.id)
