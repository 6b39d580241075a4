"""Works a title's ratings out again, from the ledger's results as they stand after their corrections."""

from collections.abc import Mapping

from tablestream.api.store.v1.scoring_pb2 import LedgerEntry, TitleCareer
from tablestream.scoring.domain import careers, rating_changes
from tablestream.scoring.domain.reports import is_rated


def bears_on_ratings(entry: LedgerEntry, title: str) -> bool:
    """Return whether an entry is a correction that would have changed this title's ratings, had it come first."""
    corrects = entry.HasField("correction") and entry.match.title == title and entry.match.rated
    return corrects and _basis(entry) != _basis(entry.correction.replaced)


class RatingReplay:
    """Takes the ledger's entries in order, and rates each match at the place of its first revision.

    A match that no correction reaches, not even through its players' earlier matches, keeps the changes that were
    recorded for it. So those players' ratings stay exactly as they are, whichever release worked them out.
    """

    def __init__(self, title: str, corrected: Mapping[str, LedgerEntry]) -> None:
        """`corrected` has, by match, the latest revision that bears on ratings."""
        self.position = 0
        self.unchecked: set[str] = set()
        """The players who have had a match since the caller last took them out of this set."""
        self._title = title
        self._corrected = corrected
        self._reached: set[str] = set()
        self._careers: dict[str, bytes] = {}
        """Serialised, since a message keeps the memory of all that it has ever held."""

    def career(self, player_id: str) -> TitleCareer:
        """Return the rated part of a player's career, as it should be at `position`."""
        return TitleCareer.FromString(self._careers.get(player_id, b""))

    def take(self, entry: LedgerEntry) -> None:
        """Take in the next entry."""
        self.position = entry.position
        if entry.revision != 1 or entry.match.title != self._title:
            return
        latest = self._corrected.get(entry.match.id, entry)
        if latest is entry and not is_rated(entry):
            return
        players = [seat.player_id for seat in entry.match.seats]
        parts, changes = [self.career(player_id) for player_id in players], list(entry.skill_changes)
        as_recorded = all(careers.skill_of(part) == each.before for part, each in zip(parts, changes, strict=False))
        if not as_recorded or _basis(latest) != _basis(entry) or not self._reached.isdisjoint(players):
            self._reached.update(players)
            changes = rating_changes.decide_again(entry, latest, parts) if is_rated(latest) else []
        rating_changes.apply(latest, changes, parts)
        self._careers.update(zip(players, (part.SerializeToString() for part in parts), strict=True))
        self.unchecked.update(players)


def _basis(entry: LedgerEntry) -> object:
    return is_rated(entry) and (list(entry.places), list(entry.pardoned_seats))
