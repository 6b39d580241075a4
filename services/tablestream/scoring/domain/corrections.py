"""Decides what a correction makes of a result."""

import hashlib
from collections.abc import Sequence

from google.protobuf.timestamp_pb2 import Timestamp

from tablestream.api.store.v1.scoring_pb2 import LedgerCorrection, LedgerEntry
from tablestream.api.v1 import match_pb2
from tablestream.api.v1.scoring_pb2 import CorrectResultRequest, ResultCorrection
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.errors import invalid
from tablestream.infra.eventlog.idempotency import Receipt
from tablestream.infra.fields import check_id, check_request_id, check_text
from tablestream.scoring.domain.errors import ScoringReason
from tablestream.scoring.domain.places import is_aborted, leavers_last, places_by, winners_at

MAX_REVISIONS = 100
MAX_REASON_CHARACTERS = 500


class Correction:
    """A checked request to correct a result."""

    def __init__(self, request: CorrectResultRequest, caller: Caller, now: Timestamp) -> None:
        self.match_id = check_id("match_id", request.match_id)
        check_request_id(request.request_id)
        reason = check_text("reason", request.reason, MAX_REASON_CHARACTERS)
        if request.author_id and caller.role is not Role.SERVICE:
            raise invalid("author_id", "is only for services")
        author = check_id("author_id", request.author_id) if request.author_id else caller.subject
        if request.outcome:
            check_id("outcome", request.outcome)
        flagged = request.HasField("won") or request.HasField("outcome") or request.HasField("aborted")
        if not (request.scores or request.places or flagged):
            raise invalid("scores", "must be set, or else `places`, `won`, `outcome` or `aborted`")
        self._request = request
        key = _hash(f"{caller.subject} {request.request_id}".encode()) if request.request_id else b""
        self._receipt = Receipt(key, _hash(request.SerializeToString(deterministic=True)))
        note = ResultCorrection(reason=reason, author_id=author, time=now)
        self._record = LedgerCorrection(note=note, request_key=key, request_hash=self._receipt.content)

    def already_made(self, revisions: Sequence[LedgerEntry]) -> LedgerEntry | None:
        """Return the revision that this request made before, if it is a repeat."""
        key = self._receipt.key
        made = next((entry for entry in revisions if key and entry.correction.request_key == key), None)
        return made if made is not None and self._receipt.repeats(made.correction.request_hash) else None

    def revise(self, revisions: Sequence[LedgerEntry]) -> LedgerEntry:
        """Return the next revision, without its position."""
        request, latest = self._request, revisions[-1]
        if request.expected_revision not in (0, latest.revision):
            raise ScoringReason.STALE_REVISION(
                f"The result is at revision {latest.revision}, not {request.expected_revision}.",
                revision=latest.revision,
            )
        if latest.revision >= MAX_REVISIONS:
            raise ScoringReason.TOO_MANY_REVISIONS(
                f"A result can have at most {MAX_REVISIONS} revisions.", limit=MAX_REVISIONS
            )
        entry = LedgerEntry()
        entry.CopyFrom(latest)
        entry.revision += 1
        entry.correction.CopyFrom(self._record)
        entry.correction.replaced.CopyFrom(latest)
        entry.correction.replaced.ClearField("correction")
        if request.scores:
            _check_one_a_seat("scores", request.scores, entry)
            entry.result.scores[:] = request.scores
        if request.HasField("outcome"):
            entry.result.outcome = request.outcome
        if request.aborted:
            entry.result.end_reason = match_pb2.END_REASON_ABORTED
        elif request.HasField("aborted") and is_aborted(entry):
            as_played = match_pb2.END_REASON_COMPLETED if is_aborted(revisions[0]) else revisions[0].result.end_reason
            entry.result.end_reason = as_played
        if entry.cooperative:
            self._revise_team(entry)
        else:
            self._revise_places(entry, restored=is_aborted(latest))
        if is_aborted(entry):
            del entry.winners[:]
        return entry

    def _revise_team(self, entry: LedgerEntry) -> None:
        request = self._request
        if request.places:
            raise invalid("places", "is only for a competitive title")
        if len(set(request.scores)) > 1:
            raise invalid("scores", "must all be the same in a co-operative title")
        if request.HasField("won"):
            entry.result.winners[:] = range(len(entry.match.seats)) if request.won else []
        entry.winners[:] = entry.result.winners

    def _revise_places(self, entry: LedgerEntry, *, restored: bool) -> None:
        request, result = self._request, entry.result
        if request.HasField("won"):
            raise invalid("won", "is only for a co-operative title")
        if request.scores:
            result.places[:] = places_by([-score for score in request.scores])
            result.winners[:] = [seat for seat, place in enumerate(result.places) if place == 1]
            entry.places[:] = leavers_last(result)
        if request.places:
            _check_one_a_seat("places", request.places, entry)
            if list(request.places) != places_by(request.places):
                raise invalid("places", "must count from 1, with tied seats sharing the better place: 1, 1, 3")
            entry.places[:] = request.places
        if request.scores or request.places or restored:
            entry.winners[:] = winners_at(entry.places, result)


def _check_one_a_seat(field: str, values: Sequence[int], entry: LedgerEntry) -> None:
    if len(values) != len(entry.match.seats):
        raise invalid(field, f"must have one value for each of the {len(entry.match.seats)} seats")


def _hash(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=16).digest()
