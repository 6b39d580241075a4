"""Tells what a campaign did, and what the checker found."""

from bisect import bisect
from collections import Counter
from itertools import pairwise
from statistics import median

from tests.chaos.logs import read_matches
from tests.chaos.parts import PARTS

_SHOWN_OF_A_KIND = 3


def acknowledgements_between_faults(records):
    """Return how many commands were acknowledged from the start of each fault to that of the next."""
    times = sorted(command.answered for command in records.commands if command.version)
    return [bisect(times, later.began) - bisect(times, first.began) for first, later in pairwise(records.faults)]


def lines(outcome, violations):
    evidence, records = outcome.evidence, outcome.evidence.records
    infos = [log[0][1].entry.match_events[0].match_created.match for log in evidence.logs.values()]
    entries = [record.entry for log in evidence.logs.values() for _, record in log]
    acknowledged = [command.answered for command in records.commands if command.version]
    during = sum(any(each.began < time < each.healed for each in records.faults) for time in acknowledged)
    timeouts = sum(event.HasField("timed_out") for entry in entries for event in entry.match_events)
    between = acknowledgements_between_faults(records) or [0]

    yield f"Play: {outcome.seconds:.0f} s"
    yield f"Matches: {_tally(info.title for info in infos)}"
    yield (
        f"  {sum(info.rated for info in infos)} rated, {sum(bool(info.tournament_id) for info in infos)} in "
        f"tournaments, {sum(any(seat.bot_level for seat in info.seats) for info in infos)} with an AI seat"
    )
    yield f"Log entries: {len(entries)}, with {sum(e.actor.bot for e in entries)} AI moves and {timeouts} timeouts"
    yield f"Faults: {_tally(each.fault.target for each in records.faults)}"
    yield f"  by kind: {_tally(each.fault.kind for each in records.faults)}; {outcome.failovers} changed a primary"
    yield f"Acknowledged: {len(acknowledged)}, of which {during} while a fault was in force"
    yield f"  from one fault to the next: at least {min(between)}, median {median(between):g}, {sum(between)} in all"
    yield f"Refused as too late: {_tally(command.refusal for command in records.commands if command.refusal)}"
    yield f"Failed calls and streams that the SDK saw: {_tally(records.refusals.elements())}"
    yield f"Updates: {sum(len(stream.received) for stream in records.streams)}, on {len(records.streams)} streams"
    yield f"Exports: {len(evidence.exports)}. Results: {len(evidence.results)}"
    matches = read_matches(evidence)
    for name in evidence.parts:
        counts = PARTS[name].counts(evidence, matches)
        yield f"Part {name}: {', '.join(f'{count} {what}' for what, count in counts.items())}"
    yield f"Processes that ended unasked, and were started again: {len(outcome.evidence.exits_unasked)}"
    yield from (f"  {line}" for _, line in sorted(set(outcome.evidence.exits_unasked)))
    yield f"Violations: {_tally(violation.kind for violation in violations)}"
    shown = Counter()
    for kind, detail in violations:
        shown[kind] += 1
        if shown[kind] <= _SHOWN_OF_A_KIND:
            yield f"  {kind}: {detail}"


def _tally(names):
    counts = Counter(names)
    parts = ", ".join(f"{count} {name}" for name, count in sorted(counts.items()))
    return f"{counts.total()} ({parts})" if counts else "0"
