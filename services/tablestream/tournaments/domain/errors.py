"""Why a call about a tournament is refused."""

from tablestream.infra.errors import Code, Reason, Retry


class TournamentReason(Reason):
    """Refusals of `TournamentService`."""

    TOURNAMENT_NOT_FOUND = Code.NOT_FOUND, Retry.NO, "There is no tournament with this id."
    PRESET_NOT_FOUND = Code.NOT_FOUND, Retry.NO, "The title has no tournament preset of this name."
    ENTRANT_NOT_FOUND = Code.NOT_FOUND, Retry.NO, "There is no such entrant in this tournament."
    ROUND_NOT_FOUND = Code.NOT_FOUND, Retry.REREAD, "This round hasn't been seated, or has no such table."
    CALL_NOT_FOUND = Code.NOT_FOUND, Retry.NO, "No call for an organiser has this id."
    NOT_THE_ORGANISER = Code.PERMISSION_DENIED, Retry.NO, "Only the tournament's own organisers may do this."
    ROSTER_ONLY = Code.PERMISSION_DENIED, Retry.NO, "This tournament is entered with a claim code from its organiser."
    WRONG_CLAIM_CODE = Code.PERMISSION_DENIED, Retry.NO, "No unclaimed place in this tournament has this code."
    DISQUALIFIED = Code.PERMISSION_DENIED, Retry.NO, "This entrant is disqualified."
    ENTRY_REJECTED = Code.PERMISSION_DENIED, Retry.NO, "The organiser has turned this entry down."
    ENTRY_REQUIREMENTS_NOT_MET = Code.FAILED_PRECONDITION, Retry.NO, "The player lacks what entry requires."
    ALREADY_PLAYED = Code.FAILED_PRECONDITION, Retry.NO, "This can't be changed, since play has depended on it."
    DUPLICATE_ENTRANT = Code.ALREADY_EXISTS, Retry.NO, "This name or player is in the tournament already."
    ENTRY_CLOSED = Code.FAILED_PRECONDITION, Retry.NO, "It is too late to enter this tournament."
    TOURNAMENT_FULL = Code.FAILED_PRECONDITION, Retry.NO, "The tournament has as many entrants as it takes."
    TEAM_FULL = Code.FAILED_PRECONDITION, Retry.NO, "The team has all its members."
    CHECK_IN_NOT_OPEN = Code.FAILED_PRECONDITION, Retry.LATER, "Check-in hasn't opened yet."
    ENTRANT_NOT_IN = Code.FAILED_PRECONDITION, Retry.REREAD, "The entrant has withdrawn, or isn't at a table."
    ROUND_NOT_READY = Code.FAILED_PRECONDITION, Retry.REREAD, "The round can't start yet. The message says why."
    ROUND_IN_PLAY = Code.FAILED_PRECONDITION, Retry.REREAD, "This must wait until the table or the round has ended."
    ROUND_OVER = Code.FAILED_PRECONDITION, Retry.NO, "The table or the round is past the point where this is possible."
    TOURNAMENT_OVER = Code.FAILED_PRECONDITION, Retry.NO, "The tournament is finished or cancelled."
    TOO_MANY_TOURNAMENTS = Code.RESOURCE_EXHAUSTED, Retry.NO, "The organiser has too many unfinished tournaments."
    TOO_MANY_CHANGES = Code.RESOURCE_EXHAUSTED, Retry.NO, "This was changed as often as the metadata's `limit` allows."
    ANNOUNCING_TOO_FAST = Code.RESOURCE_EXHAUSTED, Retry.LATER, "There have been too many announcements in a minute."
    TOURNAMENT_BUSY = Code.ABORTED, Retry.SAME, "Other changes to the tournament kept coming first. Try again."
