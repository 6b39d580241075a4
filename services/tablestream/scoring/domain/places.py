"""What a ledger entry counts for."""

from collections.abc import Sequence

from tablestream.api.store.v1.scoring_pb2 import LedgerEntry
from tablestream.api.v1 import match_pb2
from tablestream.infra.result_policy import is_ranked, leavers


def leavers_in(entry: LedgerEntry) -> set[int]:
    """Return the seats of the leavers who haven't been pardoned."""
    return leavers(entry.result, entry.pardoned_seats)


def scores_in(entry: LedgerEntry) -> Sequence[int]:
    """Return the scores that count."""
    return entry.result.counted_scores or entry.result.scores


def is_aborted(entry: LedgerEntry) -> bool:
    """Return whether the match was stopped, or annulled since."""
    return entry.result.end_reason == match_pb2.END_REASON_ABORTED


def counts(entry: LedgerEntry) -> bool:
    """Return whether a result enters ratings, statistics or the Hall of Fame at all."""
    return is_ranked(entry.match, entry.result)
