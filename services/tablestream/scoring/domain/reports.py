"""Reads what an engine reports about a finished match, and drafts its entry in the ledger."""

from collections.abc import Mapping

from google.protobuf.message import DecodeError

from tablestream.api.store.v1.scoring_pb2 import LedgerEntry
from tablestream.api.v1 import match_pb2
from tablestream.api.v1.match_pb2 import FinishedMatch
from tablestream.errors import PlainError
from tablestream.infra.errors import check_format, invalid
from tablestream.infra.fields import check_id
from tablestream.infra.match_setup import FINISHED_MATCH_FORMAT
from tablestream.infra.result_policy import is_fair_to_rate, verdict
from tablestream.rules.registry import load_title
from tablestream.rules.traits import Traits
from tablestream.scoring.domain.errors import ScoringReason
from tablestream.scoring.domain.places import counts

MAX_REPORT_BYTES = 65_536

_LAST_SECOND = 253_402_300_799
"""Of the year 9999: a later time has no JSON form."""


def read_report(data: bytes) -> LedgerEntry:
    """Return a match's first revision, without its position and ratings; or refuse it as `ENTRY_UNREADABLE`."""
    try:
        if len(data) > MAX_REPORT_BYTES:
            raise PlainError(f"The entry has {len(data)} bytes; the limit is {MAX_REPORT_BYTES}.")
        report = FinishedMatch.FromString(data)
        check_format("The entry", report.format_version, FINISHED_MATCH_FORMAT)
        _check_match(report.match)
        traits = load_title(report.match.title).traits
        options = traits.setup(len(report.match.seats), report.match.options).options
        _complete_result(report)
    except DecodeError:
        raise ScoringReason.ENTRY_UNREADABLE("The entry isn't a protobuf `FinishedMatch`.") from None
    except PlainError as error:
        raise ScoringReason.ENTRY_UNREADABLE(str(error)) from None
    except ImportError as error:
        raise ScoringReason.ENTRY_UNREADABLE(f"The entry's title can't be loaded: {error}.") from None
    return _draft(report, traits, options)


def hall_options(traits: Traits, options: Mapping[str, str]) -> dict[str, str]:
    """Return what names a list of the Hall of Fame: the options that divide the lists, where not at their defaults."""
    return {
        o.name: options[o.name] for o in traits.options if o.ranks_apart and options.get(o.name, o.default) != o.default
    }


def is_rated(entry: LedgerEntry) -> bool:
    """Return whether a result is one to rate. The flag alone isn't trusted."""
    match = entry.match
    fair = is_fair_to_rate(match, cooperative=entry.cooperative)
    return match.rated and fair and len(match.seats) > 1 and counts(entry)


def _draft(report: FinishedMatch, traits: Traits, options: Mapping[str, str]) -> LedgerEntry:
    result = report.result
    entry = LedgerEntry(revision=1, match=report.match, result=result, cooperative=traits.cooperative)
    if traits.cooperative:
        entry.hall_options.update(hall_options(traits, options))
    if result.counted_places:  # What the players were shown, even by an engine of another release.
        entry.places[:], entry.winners[:] = result.counted_places, result.counted_winners
    else:
        entry.places[:], entry.winners[:] = verdict(result, cooperative=traits.cooperative)
    return entry


def _check_match(match: match_pb2.MatchInfo) -> None:
    check_id("match.id", match.id)
    named = [("match.tournament_id", match.tournament_id), ("match.app_id", match.app_id)]
    named += [(f"match.seats.{name}", getattr(seat, name)) for seat in match.seats for name in ("player_id", "app_id")]
    for field, value in named:
        if value:
            check_id(field, value)


def _complete_result(report: FinishedMatch) -> None:
    result, seats = report.result, report.match.seats
    if not result.endings:
        for seat in seats:
            result.endings.add(occupancy=match_pb2.OCCUPANCY_PLAYER if seat.player_id else match_pb2.OCCUPANCY_BOT)
    counted = ("counted_scores", "counted_places") if result.counted_places or result.counted_scores else ()
    for name in ("scores", "places", "endings", *counted):
        if len(getattr(result, name)) != len(seats):
            raise invalid(f"result.{name}", f"must have one value for each of the {len(seats)} seats")
    for name in ("places", "counted_places"):
        if not all(1 <= place <= len(seats) for place in getattr(result, name)):
            raise invalid(f"result.{name}", f"must be from 1 to {len(seats)}")
    for name in ("winners", "counted_winners"):
        if len(set(winners := getattr(result, name)) & set(range(len(seats)))) != len(winners):
            raise invalid(f"result.{name}", "must be different seats of the match")
    if result.end_reason not in match_pb2.EndReason.values():
        raise invalid("result.end_reason", "is one that this release doesn't know")
    if any(ending.occupancy not in match_pb2.Occupancy.values() for ending in result.endings):
        raise invalid("result.endings", "has an occupancy that this release doesn't know")
    for name, time in (("match.create_time", report.match.create_time), ("result.end_time", result.end_time)):
        if not (0 <= time.seconds <= _LAST_SECOND and 0 <= time.nanos < 1_000_000_000):
            raise invalid(name, "must be a time from 1970 to 9999")
