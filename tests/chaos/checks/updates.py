"""Checks that each seat and spectator was sent just what the log gives for that viewer at that version."""

from collections import defaultdict

from tablestream.rules import redact
from tests.chaos.registry import finds


def _name(stream):
    viewer = "a spectator" if stream.seat is None else f"seat {stream.seat}"
    return f"{stream.match_id}: {viewer} ({stream.way})"


@finds("versions-broken", "update-not-in-log")
def _streams(evidence, matches):
    for stream in evidence.records.streams:
        match, who, previous = matches.get(stream.match_id), _name(stream), 0
        updates = [update for _, update in stream.updates()]
        for update in updates:
            if update.version != previous + 1 or update.reset:
                yield "versions-broken", f"{who} got {update.version} after {previous}{', as a reset' * update.reset}"
            if match is None or not _is_in_log(update, stream.seat, match):
                yield "update-not-in-log", f"{who} saw a version {update.version} that the log doesn't have"
            previous = update.version
        if match and match.result and not (updates and updates[-1].HasField("result")):
            yield "versions-broken", f"{who} got nothing after {previous}, and the match went on to its end"


def _is_in_log(update, seat, match):
    entry = match.entries.get(update.version)
    if entry is None or (entry.time, entry.match_events) != (update.time, update.match_events):
        return False
    if update.HasField("result") and update.result != match.result:
        return False
    read = match.title.wire.events.from_message
    return [redact(read(event), seat) for event in entry.events] == [read(event) for event in update.events]


@finds("view-differs", "decisions-differ", "decisions-withheld", "awaited-differs", "seed-differs")
def _contents(evidence, matches):
    streams = defaultdict(list)
    for stream in evidence.records.streams:
        streams[stream.match_id].append(stream)
    for match_id in filter(matches.get, streams):
        match, seen = matches[match_id], defaultdict(list)
        for stream in streams[match_id]:
            for received, update in stream.updates():
                seen[update.version].append((stream, received, update))
        wire, ended, sealed = match.title.wire, False, match.info.sealed
        for record, game, seats in match.replay():
            ended = ended or any(event.HasField("match_ended") for event in record.entry.match_events)
            sealed = sealed and not any(event.HasField("match_unsealed") for event in record.entry.match_events)
            asked = [each for each in game.required() if each.seat not in record.unasked_seats]
            awaited = [] if ended else sorted((d.seat, d.window, seats[d.seat].deadline_ms) for d in asked)
            for stream, received, update in seen[record.entry.version]:
                where = f"{_name(stream)} at version {update.version}"
                if update.view != wire.views.to_message(game.view(stream.seat)):
                    yield "view-differs", f"{where} got another view than the log gives"
                if [(each.seat, each.window, each.deadline.ToMilliseconds()) for each in update.awaited] != awaited:
                    yield "awaited-differs", f"{where} was told of other awaited seats or deadlines than {awaited}"
                if update.seed != (match.records[0].seed if ended and not sealed else b""):
                    yield "seed-differs", f"{where} got {'a seed that it should not' if update.seed else 'no seed'}"
                due = [] if ended or stream.seat is None else _decisions_due(game, asked, stream.seat, wire)
                if update.decisions and _decisions_sent(update) != due:
                    yield "decisions-differ", f"{where} got other decisions than the rules give"
                if due and not update.decisions and not _was_past(match, update.version, received):
                    yield "decisions-withheld", f"{where} got no decisions, though that was the latest version"


def _decisions_due(game, asked, seat, wire):
    due = [(True, each, each.default) for each in asked if each.seat == seat]
    if optional := game.optional(seat):
        due.append((False, optional, 0))
    return [
        (required, wire.questions.to_message(each.question), list(map(wire.actions.to_message, each.options)), default)
        for required, each, default in due
    ]


def _decisions_sent(update):
    return [
        (each.required, each.question, [option.action for option in each.options], each.default_index)
        for each in update.decisions
    ]


def _was_past(match, version, received):
    """A version that a stream catches up on comes without decisions."""
    following = match.entries.get(version + 1)
    return following is not None and following.time.ToMilliseconds() <= received
