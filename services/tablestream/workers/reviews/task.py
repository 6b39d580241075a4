"""Fetches one match, reviews it, and hands the review in."""

import time
from contextlib import suppress

import structlog

from tablestream.api.envelope.v1.envelope_pb2 import MatchExport
from tablestream.api.v1.reviews_pb2 import BeginReviewRequest, ReportReviewRequest
from tablestream.client import ApiError, Client
from tablestream.rules.registry import load_title
from tablestream.workers.reviews.exports import review_export

_REPORT_SECONDS = 1
_log = structlog.get_logger()


def review_match(client: Client, title_id: str, match_id: str) -> None:
    """Do the review that the client's token is for, unless another worker has it."""
    begun = client.reviews.BeginReview(BeginReviewRequest())
    if not begun.export:
        return
    pause = min(_REPORT_SECONDS, begun.lease_seconds / 4)
    due = time.monotonic() + pause

    def report(share: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            with suppress(ApiError):  # The service may be back in time for the review itself.
                client.reviews.ReportReview(ReportReviewRequest(progress=share), timeout=_REPORT_SECONDS)
            due = time.monotonic() + pause

    try:
        review = review_export(load_title(title_id), MatchExport.FromString(begun.export), begun.cpu_seconds, report)
    except Exception:
        _log.exception("a review failed", match_id=match_id)
        client.reviews.ReportReview(ReportReviewRequest(failed=True))
    else:
        client.reviews.ReportReview(ReportReviewRequest(review=review))
