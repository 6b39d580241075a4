"""Scoring's refusals."""

from tablestream.infra.errors import Code, Reason, Retry


class ScoringReason(Reason):
    """Refusals that only scoring gives."""

    RESULT_NOT_FOUND = (
        Code.NOT_FOUND,
        Retry.LATER,
        "No such result is recorded. A match's result arrives a moment after it ends, or is unsealed.",
    )
    PLAYER_NOT_RANKED = Code.NOT_FOUND, Retry.NO, "The player isn't on this leaderboard."
    NO_LEADERBOARD = Code.INVALID_ARGUMENT, Retry.NO, "A co-operative title has a Hall of Fame, and no ratings."
    NO_HALL_OF_FAME = Code.INVALID_ARGUMENT, Retry.NO, "A competitive title has a leaderboard, and no Hall of Fame."
    STALE_REVISION = Code.ABORTED, Retry.REREAD, "The result's latest revision is the metadata's `revision`."
    TOO_MANY_REVISIONS = Code.RESOURCE_EXHAUSTED, Retry.NO, "The result has the metadata's `limit` of revisions."
    POSITION_AHEAD = (
        Code.OUT_OF_RANGE,
        Retry.REREAD,
        "The ledger ends before this position, at the metadata's `position`, as it may after a restore.",
    )
    SET_ASIDE_ENTRY_NOT_FOUND = Code.NOT_FOUND, Retry.NO, "No entry with this id is set aside."
    ENTRY_UNREADABLE = Code.FAILED_PRECONDITION, Retry.NO, "The entry isn't a finished match that can be recorded."
    LEDGER_DAMAGED = Code.DATA_LOSS, Retry.NO, "The ledger and its index have been changed from outside."
    INDEX_REBUILDING = Code.UNAVAILABLE, Retry.SAME, "Older results are being added to apps' lists. Try again."
