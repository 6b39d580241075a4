"""Events as sentences."""

from collections.abc import Callable, Sequence
from typing import Any

from tablestream.rules import Event
from tablestream.rules.phrases import listed
from tablestream.titles.elgrande import events
from tablestream.titles.elgrande.board import PAID_PLACES
from tablestream.titles.elgrande.text.phrases import area, caballeros, card, intent, scoreboard, source, values


def narrate(event: Event, names: Sequence[str]) -> str:
    """Return an event as a sentence, or "" if it isn't worth one."""
    return _SENTENCES[type(event)](event, names)


def _area_scored(event: events.AreaScored, names: Sequence[str]) -> str:
    paid = event.values[: PAID_PLACES[len(event.caballeros)]]
    terms = f"first place only, {paid[0]}" if event.first_place_only else values(paid)
    heading = f"Scoring {area(event.area)} ({terms})"
    most = max(event.caballeros)
    if not most:
        return f"{heading}: nobody is there."
    shares = []
    for seat, count in sorted(enumerate(event.caballeros), key=lambda entry: -entry[1]):
        if not count:
            break
        share = f"{names[seat]} gets {event.points[seat]} with {caballeros(count)}"
        bonuses = ["King's"] * event.king_here + ["home"] * (seat in event.grandes_here)
        if bonuses and count == most and event.caballeros.count(most) == 1:
            share += f" ({listed(bonuses)} bonus included)"
        shares.append(share)
    return f"{heading}: {'; '.join(shares)}."


def _disk_set(event: events.DiskSet, names: Sequence[str]) -> str:
    if event.region is None:
        return f"{names[event.seat]} has chosen a region in secret."
    return f"{names[event.seat]} secretly dials {area(event.region)}."


def _disks_shown(event: events.DisksShown, names: Sequence[str]) -> str:
    return f"The disks show {listed(f'{area(disk.region)} for {names[disk.seat]}' for disk in event.disks)}."


def _power_card_taken_back(event: events.PowerCardTakenBack, names: Sequence[str]) -> str:
    which = "a power card" if event.value is None else f"power card {event.value}"
    return f"{names[event.seat]} secretly takes back {which}."


def _game_ended(event: events.GameEnded, names: Sequence[str]) -> str:
    # The rules know nothing of leavers, so who wins is for the match's result to say.
    leaders = listed(names[seat] for seat in event.winners)
    verb = "has" if len(event.winners) == 1 else "share"
    return f"The game is over: {leaders} {verb} the highest score, {max(event.scores)}."


_SENTENCES: dict[type[Event], Callable[[Any, Sequence[str]], str]] = {
    events.StackShuffled: lambda e, n: "",
    events.GameBegan: lambda e, n: f"The King is in {area(e.king)}, and {n[e.start_player]} starts.",
    events.PlayerSeated: lambda e, n: f"{n[e.seat]} is at home in {area(e.home)}.",
    events.RoundBegan: lambda e, n: f"Round {e.round} begins. On offer: {listed(map(card, e.offer))}.",
    events.PowerCardPlayed: lambda e, n: f"{n[e.seat]} plays power card {e.value}.",
    events.TurnBegan: lambda e, n: f"The turn goes to {n[e.seat]}.",
    events.CaballerosTaken: lambda e, n: f"{n[e.seat]} brings {caballeros(e.count)} to court.",
    events.CaballerosRecalled: lambda e, n: (
        f"{n[e.owner]} brings {caballeros(e.count)} from {area(e.region)} to court."
    ),
    events.ActionCardTaken: lambda e, n: f"{n[e.seat]} takes the card {card(e.card)}.",
    events.CaballeroPlaced: lambda e, n: f"{n[e.seat]} places a caballero in {area(e.area)}.",
    events.SpecialActionBegan: lambda e, n: f"{n[e.seat]} uses {card(e.card)}.",
    events.SpecialActionDeclined: lambda e, n: f"{n[e.seat]} leaves {card(e.card)} unused.",
    events.CaballerosMoved: lambda e, n: (
        f"{caballeros(e.count)} of {n[e.owner]} {'moves' if e.count == 1 else 'move'} "
        f"from {area(e.source)} to {area(e.destination)}."
    ),
    events.CaballerosDismissed: lambda e, n: (
        f"{n[e.owner]} loses {caballeros(e.count)} from {source(e.region)} to the province."
    ),
    events.KingMoved: lambda e, n: f"The King moves to {area(e.region)}.",
    events.GrandeMoved: lambda e, n: f"{n[e.seat]} moves their Grande to {area(e.region)}.",
    events.ScoreboardMoved: lambda e, n: f"{area(e.region)} gets {scoreboard(e.scoreboard)}.",
    events.PowerCardTakenBack: _power_card_taken_back,
    events.VetoKept: lambda e, n: f"{n[e.seat]} holds a Veto until round {e.last_round} ends.",
    events.StepDeclared: lambda e, n: f"{n[e.step.seat]} wants to {intent(e.step, n)}.",
    events.StepAllowed: lambda e, n: f"{n[e.seat]} allows it{', and the rest of the action' if e.rest else ''}.",
    events.VetoUsed: lambda e, n: f"{n[e.seat]} vetoes it, which ends the special action.",
    events.VetoExpired: lambda e, n: f"The Veto of {n[e.seat]} expires.",
    events.DiskSet: _disk_set,
    events.DisksShown: _disks_shown,
    events.CastilloOpened: lambda e, n: "The Castillo is opened.",
    events.AreaScored: _area_scored,
    events.RoundEnded: lambda e, n: f"Round {e.round} ends.",
    events.GeneralScoringBegan: lambda e, n: "A general scoring begins.",
    events.GameEnded: _game_ended,
}
