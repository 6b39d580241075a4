"""Checks that nobody was timed out early: neither before the stored deadline, nor before the table's clock allows."""

from collections import Counter

from tests.chaos.registry import finds

_AI_MS = 30_000


@finds("timeout-early")
def _timeouts(evidence, matches):
    for match_id, match in matches.items():
        if match.events("timed_out"):
            yield from (("timeout-early", f"{match_id}: {detail}") for detail in _early_timeouts(match))


def _early_timeouts(match):
    """Add up for how long each seat was asked, in its present question and in its present turn, less the outages."""
    clock, before, then = match.info.clock, {}, 0
    ais = {seat for seat, each in enumerate(match.info.seats) if each.bot_level}
    in_question, in_turn, turns = Counter(), Counter(), {}
    for record, game, seats in match.replay():
        entry, now = record.entry, record.entry.time.ToMilliseconds()
        extensions = (event.clock_extended for event in entry.match_events)
        outage = sum(each.duration.ToMilliseconds() for each in extensions if each.outage)
        for seat, was in before.items():
            if was.asked_version:
                in_question[seat] += now - then - outage
                in_turn[seat] += 0 if was.window else now - then - outage
        for event in entry.match_events:
            if event.HasField("timed_out"):
                was = before[seat := event.timed_out.seat]
                what = f"seat {seat} was timed out at version {entry.version}"
                if seat in ais:
                    had, due = in_question[seat], _AI_MS
                elif was.window:
                    had, due = in_question[seat], clock.window.ToMilliseconds()
                else:
                    had, due = in_turn[seat], clock.allowance.ToMilliseconds()
                if not was.deadline_ms:
                    yield f"{what}, with no deadline"
                elif now < was.deadline_ms + outage:
                    yield f"{what}, {was.deadline_ms + outage - now} ms before its deadline"
                elif had < due:
                    yield f"{what}, after {had} ms of its {due}"
            elif event.HasField("occupancy_changed"):  # Nobody reclaims a seat.
                ais.add(event.occupancy_changed.seat)
        for seat, asked in seats.items():
            if asked.asked_version == entry.version:
                in_question[seat] = 0
                if not asked.window and turns.get(seat) != game.turn:
                    turns[seat], in_turn[seat] = game.turn, 0
        before, then = seats, now
