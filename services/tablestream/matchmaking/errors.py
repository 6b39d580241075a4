"""Why matchmaking refuses a call."""

from tablestream.infra.errors import Code, Reason, Retry


class MatchmakingReason(Reason):
    """Refusals about accounts, tables and the queue."""

    REGISTRATION_CLOSED = Code.PERMISSION_DENIED, Retry.NO, "This server doesn't take new players by itself."
    CREDENTIAL_INVALID = Code.UNAUTHENTICATED, Retry.NO, "The credential is wrong, or has been replaced or revoked."
    ACCOUNT_NOT_FOUND = Code.NOT_FOUND, Retry.NO, "There is no such account."
    SIGN_IN_CODE_INVALID = Code.UNAUTHENTICATED, Retry.NO, "The sign-in code is wrong, used or expired. Get a new one."
    NAME_LOCKED = Code.PERMISSION_DENIED, Retry.NO, "Only this player's app may rename them."
    BANNED_BY_OPERATOR = Code.PERMISSION_DENIED, Retry.NO, "An operator banned this player, so only one can lift it."
    TABLE_NOT_FOUND = Code.NOT_FOUND, Retry.NO, "There is no such table, or it needs its invitation code."
    TABLE_NOT_OPEN = Code.FAILED_PRECONDITION, Retry.NO, "The table has started or closed."
    TABLE_NOT_FINISHED = Code.FAILED_PRECONDITION, Retry.REREAD, "A rematch needs a table whose match is over."
    SEAT_TAKEN = Code.FAILED_PRECONDITION, Retry.REREAD, "That seat, or every seat, is taken or reserved."
    NOT_HOST = Code.PERMISSION_DENIED, Retry.NO, "Only the table's host may do this."
    NOT_AT_TABLE = Code.PERMISSION_DENIED, Retry.NO, "Only the table's players may do this."
    REMOVED_FROM_TABLE = Code.PERMISSION_DENIED, Retry.NO, "The host has removed this player from the table."
    INVITATION_REFUSED = Code.FAILED_PRECONDITION, Retry.NO, "One of the players can't be invited."
    JOIN_REFUSED = Code.PERMISSION_DENIED, Retry.NO, "The player can't join this table."
    TOO_MANY_INVITATIONS = Code.RESOURCE_EXHAUSTED, Retry.LATER, "As many invitations wait as the metadata's `limit`."
    CANNOT_BE_RATED = (
        Code.FAILED_PRECONDITION,
        Retry.NO,
        "A rated match has no chosen seed, fork, AI seat, party, player in two seats or co-operative title.",
    )
    TOO_MANY_TABLES = Code.RESOURCE_EXHAUSTED, Retry.LATER, "The caller is at as many tables as the metadata's `limit`."
    TOO_MANY_UPLOADS = Code.RESOURCE_EXHAUSTED, Retry.LATER, "Too many tables are waiting with an uploaded fork."
    TICKET_NOT_FOUND = Code.NOT_FOUND, Retry.NO, "The caller has no such ticket, or no party is gathering by this code."
    TICKET_SEATED = Code.FAILED_PRECONDITION, Retry.NO, "The ticket already has the metadata's `table_id`."
    ALREADY_QUEUED = (
        Code.ALREADY_EXISTS,
        Retry.NO,
        "The player has another ticket for this title, the metadata's `ticket_id`.",
    )
    TOO_MANY_TICKETS = Code.RESOURCE_EXHAUSTED, Retry.LATER, "The player has as many tickets as the metadata's `limit`."
    QUEUE_FULL = Code.RESOURCE_EXHAUSTED, Retry.LATER, "The queue holds as many tickets as the metadata's `limit`."
    CONTENDED = Code.ABORTED, Retry.SAME, "Too many callers are changing this at once. Try again."
