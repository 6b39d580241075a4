"""Takes a deleted player's details and words out of a series' entries, and out of its tournaments' copies."""

from tablestream.api.store.v1.series_pb2 import SeriesEntry
from tablestream.api.store.v1.tournaments_pb2 import TournamentEntry
from tablestream.api.v1.series_pb2 import Series
from tablestream.api.v1.tournament_pb2 import Tournament
from tablestream.infra.ports import DELETED_NAME
from tablestream.tournaments.series.domain.state import SeriesState

_WORDS = {"name", "template", "template.description"}


def has_edited_words(state: SeriesState, player_id: str) -> bool:
    """Return whether a co-organiser may have given the series a name or a description."""
    return any(act.organiser.id == player_id and _WORDS.intersection(act.fields) for act in state.acts)


class Redaction:
    """What is to change in a log for one player. It takes the entries in order. Applying it again changes nothing."""

    def __init__(self, state: SeriesState, player_id: str) -> None:
        self._player_id = player_id
        member = state.held_by(player_id)
        self._own = {member.id, *member.merged_ids} if member else set()
        self._stored: dict[str, str] = {}
        """The name and the description in the last plan."""
        self._kept: dict[str, str] = {}
        """The last of each that somebody else typed."""

    def apply(self, entry: SeriesEntry) -> bool:
        """Redact an entry, and return whether it changed."""
        before = entry.SerializeToString(deterministic=True)
        theirs = any(event.acted.organiser.id == self._player_id and event.acted.fields for event in entry.events)
        if theirs:
            entry.request_hash = b""  # It could confirm a guess at what the request said.
        for event in entry.events:
            if (joined := event.joined if event.HasField("joined") else event.member_edited).member_id in self._own:
                joined.name, joined.club, joined.claim_code = joined.name and DELETED_NAME, "", ""
                entry.request_hash = b""
            if event.code_issued.member_id in self._own:
                event.code_issued.claim_code = ""
            if event.HasField("planned"):
                self._unsay(event.planned, theirs)
        return entry.SerializeToString(deterministic=True) != before

    def _unsay(self, plan: Series, theirs: bool) -> None:
        """A plan is stored whole, so the plans after their edit repeat its words."""
        words = {"name": plan.name, "description": plan.template.description}
        if not theirs:
            self._kept |= words.items() - self._stored.items()
        self._stored = words
        plan.name, plan.template.description = self._kept["name"], self._kept["description"]


def reword(entry: TournamentEntry, plan: Series, made: Tournament) -> bool:
    """Give a tournament's entry the words of its redacted series, and return whether it changed.

    `made` is what the series would now make the tournament from.
    """
    before = entry.SerializeToString(deterministic=True)
    for event in entry.events:
        if event.HasField("created"):
            event.created.tournament.name, event.created.tournament.description = made.name, made.description
        elif event.organiser_acted.organiser_id == plan.id:
            event.organiser_acted.organiser_name = plan.name
    return entry.SerializeToString(deterministic=True) != before
