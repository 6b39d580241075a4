"""Applies ledger entries to a part of the index. Recording and rebuilding both use it, so they can't disagree."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from tablestream.api.store.v1.scoring_pb2 import Career, LedgerEntry, TitleCareer
from tablestream.infra.errors import check_format
from tablestream.scoring.domain import careers, rating_changes, ratings, rows

INDEX_FORMAT = 1

_FORMAT = "format"
_POSITION = "position"
_LAST_BAN = "ban"
_APPS_POSITION = "apps"


def fields_for(match_ids: Iterable[str], player_ids: Iterable[str]) -> list[str]:
    """Return the fields of the index that a snapshot about these matches and players needs."""
    fixed = [_FORMAT, _POSITION, _LAST_BAN, _APPS_POSITION]
    return [*fixed, *{f"m {each}" for each in match_ids}, *{f"p {each}" for each in player_ids}]


class IndexSnapshot:
    """The part of the index that concerns some matches and players, with the changes made to it since it was read.

    It can answer only about those matches and players.
    """

    def __init__(self, read: Mapping[str, bytes]) -> None:
        """`read` has an empty value for a field that doesn't exist."""
        check_format("Scoring's index", int(read[_FORMAT] or 0), INDEX_FORMAT)
        self.read = read
        self.start = self.position = int(read[_POSITION] or 0)
        self.covers_apps = int(read[_APPS_POSITION] or 0) == self.start
        """Apps' lists are whole. They aren't once release 0.1.0 has applied an entry, until the index is rebuilt."""
        self.last_ban = read[_LAST_BAN]
        """The id of the last entry in the stream of bans that the index has taken in."""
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
        self.rows |= dict.fromkeys(rows.rows_of_entry(entry), True)
        if entry.HasField("recomputation"):
            self._recompute(entry)
            return
        self.revisions(entry.match.id).append(entry.position)
        for seat in entry.match.seats:
            if seat.player_id and seat.app_id:
                self.career(seat.player_id).app_id = seat.app_id
        if entry.HasField("correction"):
            self._count(entry.correction.replaced, -1)
        else:
            self._rate(entry)
        self._count(entry, 1)

    def set_banned(self, player_id: str, banned: bool) -> None:
        """Take a player off the leaderboards, or put them back. Their teams need `review_team` afterwards."""
        career = self.career(player_id)
        career.banned = banned
        for part in career.titles:
            self.rows |= dict.fromkeys(rows.rows_of_rating(player_id, part, career.app_id), not banned)

    def review_team(self, entry: LedgerEntry) -> None:
        """Have a result in the Hall of Fame if it is its match's latest, unless one of the team is banned."""
        banned = any(self.career(seat.player_id).banned for seat in entry.match.seats if seat.player_id)
        if self.revisions(entry.match.id)[-1:] == [entry.position]:
            self.rows |= dict.fromkeys(rows.rows_of_team(entry), not banned)

    def changed_fields(self) -> dict[str, bytes]:
        """Return what is to be written."""
        fields = {_FORMAT: b"%d" % INDEX_FORMAT, _POSITION: b"%d" % self.position, _LAST_BAN: self.last_ban}
        if self.covers_apps:
            fields[_APPS_POSITION] = fields[_POSITION]
        fields |= {f"m {key}": " ".join(map(str, value)).encode() for key, value in self._revisions.items()}
        fields |= {f"p {key}": value.SerializeToString(deterministic=True) for key, value in self._careers.items()}
        return {name: value for name, value in fields.items() if value != self.read[name]}

    def _count(self, entry: LedgerEntry, times: int) -> None:
        self.rows |= dict.fromkeys(rows.rows_of_result(entry), times > 0)
        if times > 0:
            self.review_team(entry)
        else:
            self.rows |= dict.fromkeys(rows.rows_of_team(entry), False)
        for player_id, seat in careers.best_seats(entry).items():
            careers.tally(careers.in_title(self.career(player_id), entry.match.title), entry, seat, times)

    def _rate(self, entry: LedgerEntry) -> None:
        if entry.skill_changes:
            with self._changing([seat.player_id for seat in entry.match.seats], entry.match.title) as parts:
                rating_changes.apply(entry, entry.skill_changes, parts)

    def _recompute(self, entry: LedgerEntry) -> None:
        for player_id, new in entry.recomputation.careers.items():
            with self._changing([player_id], entry.recomputation.title) as (part,):
                before = ratings.shown(careers.skill_of(part))
                careers.replace_rated_part(part, new)
            if ratings.shown(after := careers.skill_of(part)) != before:
                self.rows[rows.recomputation_row(player_id, entry, after)] = True

    @contextmanager
    def _changing(self, player_ids: list[str], title: str) -> Iterator[list[TitleCareer]]:
        """Give players' careers in a title, and have their rows follow what is done to their ratings and leads."""
        parts = [careers.in_title(self.career(player_id), title) for player_id in player_ids]

        def mark(exist: bool) -> None:
            for player_id, part in zip(player_ids, parts, strict=True):
                self.rows |= dict.fromkeys(rows.rows_of_leads(player_id, part), exist)
                if not (career := self.career(player_id)).banned:
                    self.rows |= dict.fromkeys(rows.rows_of_rating(player_id, part, career.app_id), exist)

        mark(False)
        yield parts
        mark(True)
