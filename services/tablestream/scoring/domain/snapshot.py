"""Applies ledger entries to a part of the index. Recording and rebuilding both use it, so they can't disagree."""

from collections.abc import Iterable, Mapping

from tablestream.api.store.v1.scoring_pb2 import Career, LedgerEntry
from tablestream.infra.errors import check_format
from tablestream.scoring.domain import careers, rows

INDEX_FORMAT = 1

_FORMAT = "format"
_POSITION = "position"


def fields_for(match_ids: Iterable[str], player_ids: Iterable[str]) -> list[str]:
    """Return the fields of the index that a snapshot about these matches and players needs."""
    return [_FORMAT, _POSITION, *{f"m {each}" for each in match_ids}, *{f"p {each}" for each in player_ids}]


class IndexSnapshot:
    """The part of the index that concerns some matches and players, with the changes made to it since it was read.

    It can answer only about those matches and players.
    """

    def __init__(self, read: Mapping[str, bytes]) -> None:
        """`read` has an empty value for a field that doesn't exist."""
        check_format("Scoring's index", int(read[_FORMAT] or 0), INDEX_FORMAT)
        self.read = read
        self.start = self.position = int(read[_POSITION] or 0)
        self.rows: dict[str, bool] = {}
        """The rows that have changed, and whether each now exists."""
        self._revisions: dict[str, list[int]] = {}
        self._careers: dict[str, Career] = {}

    def revisions(self, match_id: str) -> list[int]:
        """Return the positions of a match's revisions, oldest first."""
        if match_id not in self._revisions:
            self._revisions[match_id] = [int(word) for word in self.read[f"m {match_id}"].split()]
        return self._revisions[match_id]

    def career(self, player_id: str) -> Career:
        """Return a player's totals and ratings, which are empty for a player with no result."""
        if player_id not in self._careers:
            self._careers[player_id] = Career.FromString(self.read[f"p {player_id}"])
        return self._careers[player_id]

    def apply(self, entry: LedgerEntry) -> None:
        """Take in the ledger's next entry."""
        self.position = entry.position
        self.revisions(entry.match.id).append(entry.position)
        if entry.HasField("correction"):
            self._count(entry.correction.replaced, -1)
        else:
            self._rate(entry)
        self._count(entry, 1)

    def changed_fields(self) -> dict[str, bytes]:
        """Return what is to be written."""
        fields = {_FORMAT: b"%d" % INDEX_FORMAT, _POSITION: b"%d" % self.position}
        fields |= {f"m {key}": " ".join(map(str, value)).encode() for key, value in self._revisions.items()}
        fields |= {f"p {key}": value.SerializeToString(deterministic=True) for key, value in self._careers.items()}
        return {name: value for name, value in fields.items() if value != self.read[name]}

    def _count(self, entry: LedgerEntry, times: int) -> None:
        self.rows |= dict.fromkeys(rows.rows_of_result(entry), times > 0)
        for player_id, seat in careers.best_seats(entry).items():
            careers.tally(careers.in_title(self.career(player_id), entry.match.title), entry, seat, times)

    def _rate(self, entry: LedgerEntry) -> None:
        for seat, change in zip(entry.match.seats, entry.skill_changes, strict=False):
            career = careers.in_title(self.career(seat.player_id), entry.match.title)
            self.rows |= dict.fromkeys(rows.rows_of_rating(seat.player_id, career), False)
            careers.take_skill(career, change.after)
            career.bot_account = seat.bot_account
            self.rows |= dict.fromkeys(rows.rows_of_rating(seat.player_id, career), True)
