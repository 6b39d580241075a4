"""Why the moderation service refuses a call."""

from tablestream.infra.errors import Code, Reason, Retry


class ModerationReason(Reason):
    """Refusals about chat, mutes and reports."""

    PLAYER_NOT_FOUND = Code.NOT_FOUND, Retry.NO, "There is no such player."
    MESSAGE_NOT_FOUND = Code.NOT_FOUND, Retry.NO, "The match has no such message: it was removed, or is no longer kept."
    NOT_YOUR_MESSAGE = (
        Code.PERMISSION_DENIED,
        Retry.NO,
        "Only its author, the author's app, the app that made the match or an operator may remove a message.",
    )
    REPORT_NOT_FOUND = Code.NOT_FOUND, Retry.NO, "The caller has no such report. A report is kept for 31 days."
    TOO_MANY_MUTES = (
        Code.RESOURCE_EXHAUSTED,
        Retry.LATER,
        "The player has as many mutes, or blocks, as the metadata's `limit`.",
    )
    TOO_MANY_REPORTS = (
        Code.RESOURCE_EXHAUSTED,
        Retry.LATER,
        "The player, or all with the same app, have made as many reports in 31 days as the metadata's `limit`.",
    )
