"""Why an engine refuses a call."""

from tablestream.infra.errors import Code, Reason, Retry


class EngineReason(Reason):
    """Refusals by a title's service."""

    MATCH_NOT_FOUND = Code.NOT_FOUND, Retry.NO, "This title has no match with that id."
    VERSION_NOT_FOUND = Code.OUT_OF_RANGE, Retry.NO, "The match has no such version, or none that the caller may see."
    MATCH_EXISTS = Code.ALREADY_EXISTS, Retry.NO, "Another match has this id."
    NOT_SEATED = Code.PERMISSION_DENIED, Retry.NO, "The caller doesn't hold that seat in this match."
    NOT_YOUR_DECISION = Code.PERMISSION_DENIED, Retry.NO, "That decision id belongs to another seat."
    SPECTATING_FORBIDDEN = Code.PERMISSION_DENIED, Retry.NO, "Only its players may read this match."
    STALE_DECISION = Code.ABORTED, Retry.REREAD, "That decision is no longer open: it was answered, or it timed out."
    OPTION_OUT_OF_RANGE = Code.INVALID_ARGUMENT, Retry.NO, "The decision has no option with that index."
    ILLEGAL_ACTION = Code.INVALID_ARGUMENT, Retry.NO, "The action isn't among the decision's options."
    ACTIONS_INTERRUPTED = (
        Code.FAILED_PRECONDITION,
        Retry.NO,
        "No action was taken: one before the last ends the turn, involves another seat or shows something hidden. The "
        "metadata's `index` says how many can be sent together.",
    )
    SEAT_TAKEN_OVER = (
        Code.FAILED_PRECONDITION,
        Retry.REREAD,
        "An AI holds this seat. If it timed out, reclaim it first.",
    )
    MATCH_PAUSED = Code.FAILED_PRECONDITION, Retry.REREAD, "The match is paused."
    MATCH_FINISHED = Code.FAILED_PRECONDITION, Retry.NO, "The match is over."
    MATCH_NOT_FINISHED = Code.FAILED_PRECONDITION, Retry.REREAD, "The match isn't over yet."
    MATCH_SEALED = Code.FAILED_PRECONDITION, Retry.REREAD, "The match is sealed until its organiser opens it."
    CANNOT_UNDO = Code.FAILED_PRECONDITION, Retry.NO, "The seat has no move that can be taken back."
    CONTROL_NOT_APPLICABLE = Code.FAILED_PRECONDITION, Retry.NO, "The control would change nothing as the match stands."
    HINT_NOT_ALLOWED = Code.FAILED_PRECONDITION, Retry.NO, "A rated or a tournament match gives no hints."
    CHAT_FORBIDDEN = Code.FAILED_PRECONDITION, Retry.NO, "This match has no chat."
    SILENCED = Code.PERMISSION_DENIED, Retry.NO, "This player has been silenced, and may play but not chat."
    NOT_DUE = (
        Code.FAILED_PRECONDITION,
        Retry.NO,
        "No deadline has passed, or the seat hasn't been silent for long enough.",
    )
    TOO_MANY_CONTROLS = Code.RESOURCE_EXHAUSTED, Retry.NO, "The seat has used up its controls for this match."
    TOO_MANY_WATCHES = Code.RESOURCE_EXHAUSTED, Retry.NO, "The stream follows too many matches. Unwatch one."
    ALREADY_WATCHING = Code.ALREADY_EXISTS, Retry.NO, "The stream already follows this match in that way."
    BAD_EXPORT = Code.INVALID_ARGUMENT, Retry.NO, "The uploaded export can't be read, or doesn't verify."
    ARCHIVE_UNAVAILABLE = (
        Code.UNAVAILABLE,
        Retry.IF_IDEMPOTENT,
        "The match is in the archive, which is away. Try again.",
    )
    ARCHIVE_DAMAGED = (
        Code.DATA_LOSS,
        Retry.NO,
        "The archive has lost or changed the match. The metadata's `object` names it.",
    )
    CONTENDED = Code.UNAVAILABLE, Retry.SAME, "Other commands kept getting in first. Try again."
