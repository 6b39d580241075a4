"""Why a review is refused."""

from tablestream.infra.errors import Code, Reason, Retry


class ReviewReason(Reason):
    """Refusals of reviews."""

    NOT_REVIEWABLE = Code.FAILED_PRECONDITION, Retry.NO, "The title has no tactics with which to judge a position."
    TOO_MANY_REVIEWS = (
        Code.RESOURCE_EXHAUSTED,
        Retry.LATER,
        "The caller has asked for too many new reviews. Wait for the metadata's `retry_after_ms`.",
    )
    REVIEWS_BUSY = Code.RESOURCE_EXHAUSTED, Retry.LATER, "Too many reviews are waiting. Try again in a few minutes."
    REVIEW_FAILED = Code.ABORTED, Retry.LATER, "The workers couldn't review this match. Try again in ten minutes."
