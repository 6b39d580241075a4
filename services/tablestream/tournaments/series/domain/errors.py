"""Why a call about a series is refused."""

from tablestream.infra.errors import Code, Reason, Retry


class SeriesReason(Reason):
    """Refusals of `SeriesService`, which also gives those of tournaments about organisers, codes and entry."""

    SERIES_NOT_FOUND = Code.NOT_FOUND, Retry.NO, "There is no series with this id."
    SEASON_NOT_FOUND = Code.NOT_FOUND, Retry.REREAD, "This season hasn't begun."
    MEMBER_NOT_FOUND = Code.NOT_FOUND, Retry.NO, "There is no such member in this series."
    MEMBER_REMOVED = Code.PERMISSION_DENIED, Retry.NO, "An organiser has removed this member from the series."
    SERIES_FULL = Code.FAILED_PRECONDITION, Retry.NO, "The series has as many members as it takes."
    SERIES_ENDED = Code.FAILED_PRECONDITION, Retry.NO, "The series has ended."
    SERIES_NOT_READY = Code.FAILED_PRECONDITION, Retry.REREAD, "The next event can't be made yet. The message says why."
    TOO_MANY_SERIES = Code.RESOURCE_EXHAUSTED, Retry.NO, "The organiser has too many series that haven't ended."
    SERIES_BUSY = Code.ABORTED, Retry.SAME, "Other changes to the series kept coming first. Try again."
