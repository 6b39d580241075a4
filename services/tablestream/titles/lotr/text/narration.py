"""Events as sentences."""

from collections.abc import Callable, Sequence
from typing import Any

from tablestream.rules import Event
from tablestream.rules.phrases import counted, listed
from tablestream.titles.lotr import events as ev
from tablestream.titles.lotr.boards import LOCATION_NAMES
from tablestream.titles.lotr.cards import CARDS
from tablestream.titles.lotr.challenges import TERMS
from tablestream.titles.lotr.die import FACES
from tablestream.titles.lotr.pieces import Ending, Payer
from tablestream.titles.lotr.rules.havens import HAVENS
from tablestream.titles.lotr.text import phrases
from tablestream.titles.lotr.text.phrases import card, name
from tablestream.titles.lotr.tiles import TILES

Names = Sequence[str]


def _for(beneficiary: int | None, names: Names) -> str:
    return "" if beneficiary is None else f" for {names[beneficiary]}"


def _received(event: ev.CardsDrawn | ev.CardsDealt, noun: str) -> str:
    return phrases.cards(event.cards) or counted(event.count, noun)


def _tiles(event: ev.TilesForeseen | ev.TilesOrdered) -> str:
    return f": {phrases.tiles(event.tiles)}" if event.tiles else ""


def _haven_step_started(event: ev.HavenStepStarted, names: Names) -> str:
    step = HAVENS[event.location][event.number - 1]
    return f"{step.name}: {phrases.haven_step(step)}."


def _card_passed(event: ev.CardPassed, names: Names) -> str:
    return (
        f"{names[event.seat]} gives {'a card' if event.card is None else card(event.card)} to {names[event.receiver]}."
    )


def _card_played(event: ev.CardPlayed, names: Names) -> str:
    player, played, line = names[event.seat], card(event.card), name(event.line)
    if event.stop_after is None:
        return f"{player} plays {played} on the {line} line."
    return f"{player} plays {played} on the {line} line, and stops after {counted(event.stop_after, 'space')}."


def _gandalf_called(event: ev.GandalfCalled, names: Names) -> str:
    if event.hope is None:
        return f"{names[event.seat]} pays {event.shields} shields to call Gandalf."
    hope = phrases.gandalf_pick(event.hope, names)
    return f"{names[event.seat]} pays {event.shields} shields to call Gandalf, hoping for {hope}."


def _ring_put_on(event: ev.RingPutOn, names: Names) -> str:
    if event.forced:
        return f"The scenario can't end with the Ring unused, so {names[event.seat]} must put it on."
    return f"{names[event.seat]} puts on the Ring."


def _hobbit_moved(event: ev.HobbitMoved, names: Names) -> str:
    if event.steps < 0:
        return f"{names[event.seat]} heals {counted(-event.steps, 'step')}, to {event.position}."
    return f"{names[event.seat]} takes {counted(event.steps, 'step')} towards Sauron, to {event.position}."


def _challenge_settled(event: ev.ChallengeSettled, names: Names) -> str:
    terms = TERMS[event.challenge]
    if event.seat is not None:
        return f"{names[event.seat]} {'has paid' if event.met else 'has not paid'}."
    if terms.payer is Payer.NOBODY:
        return "" if terms.condition is None else f"The condition is {'met' if event.met else 'not met'}."
    if terms.cost.corruption or terms.cost.rolls:
        return "" if event.met else "Nobody takes it on."
    return "The price is paid." if event.met else "The price is not paid."


def _game_ended(event: ev.GameEnded, names: Names) -> str:
    # The rules don't know who played, so whether a win or a score counts is for the match's result to say.
    if event.outcome is Ending.RING_DESTROYED:
        working = f"{event.marker_value} and {counted(event.shields, 'shield')}"
        return f"{phrases.ENDINGS[event.outcome]}! The score on the board is {event.score} ({working})."
    return f"{phrases.ENDINGS[event.outcome]}. The game is lost, with {event.score} on the board."


_SENTENCES: dict[type[Event], Callable[[Any, Names], str]] = {
    ev.GameStarted: lambda event, names: f"Sauron starts on {event.sauron}, and {names[0]} has the Ring.",
    ev.DeckShuffled: lambda event, names: "",
    ev.DeckRefilled: lambda event, names: "The discards are shuffled into a new deck.",
    ev.TilesShuffled: lambda event, names: "",
    ev.BigShieldsShuffled: lambda event, names: "",
    ev.LocationReached: lambda event, names: f"The hobbits are in {LOCATION_NAMES[event.location]}.",
    ev.HavenStepStarted: _haven_step_started,
    ev.TurnStarted: lambda event, names: f"It is {names[event.seat]}'s turn.",
    ev.CardsDrawn: lambda event, names: f"{names[event.seat]} draws {_received(event, 'card')}.",
    ev.CardsDealt: lambda event, names: f"{names[event.seat]} is dealt {_received(event, 'feature card')}.",
    ev.CardsSetAside: lambda event, names: f"The other {event.count} are set aside, unseen.",
    ev.CardPassed: _card_passed,
    ev.CardTurnedUp: lambda event, names: f"The deck turns up {card(event.card)}.",
    ev.CardShared: lambda event, names: f"{names[event.seat]} gets {card(event.card)}.",
    ev.CardWon: lambda event, names: f"{names[event.seat]} wins {card(event.card)}.",
    ev.CardsForfeited: lambda event, names: f"Nobody can now win {listed([CARDS[lost].name for lost in event.cards])}.",
    ev.CardPlayed: _card_played,
    ev.YellowCardPlayed: lambda event, names: (
        f"{names[event.seat]} plays {card(event.card)}{_for(event.beneficiary, names)}: "
        f"{CARDS[event.card].description}."
    ),
    ev.CardDiscarded: lambda event, names: f"{names[event.seat]} throws away {card(event.card)}.",
    ev.TileTurnedUp: lambda event, names: (
        f"{names[event.seat]} turns up the {TILES[event.tile].name} tile"
        + ("." if TILES[event.tile].line else f": {TILES[event.tile].description}.")
    ),
    ev.TilesForeseen: lambda event, names: (
        f"{names[event.seat]} sees the next {counted(event.count, 'tile')}{_tiles(event)}."
    ),
    ev.TilesOrdered: lambda event, names: f"{names[event.seat]} puts the tiles back{_tiles(event)}.",
    ev.MarkerMoved: lambda event, names: f"The {name(event.line)} marker moves to {event.space}.",
    ev.ShieldsGained: lambda event, names: f"{names[event.seat]} gains {counted(event.count, 'shield')}.",
    ev.BigShieldDrawn: lambda event, names: f"{names[event.seat]} draws a big shield worth {event.value}.",
    ev.TokenGained: lambda event, names: f"{names[event.seat]} gains a {phrases.token(event.token)}.",
    ev.DieRolled: lambda event, names: f"{names[event.seat]} rolls {FACES[event.face].name}.",
    ev.HobbitMoved: _hobbit_moved,
    ev.SauronMoved: lambda event, names: f"Sauron comes {counted(event.steps, 'step')} closer, to {event.position}.",
    ev.HobbitEliminated: lambda event, names: f"{names[event.seat]} is out of the game.",
    ev.EventStarted: lambda event, names: f"Event: {TERMS[event.challenge].name} ({phrases.terms(event.challenge)}).",
    ev.EventSkipped: lambda event, names: f"The event {TERMS[event.challenge].name} is skipped.",
    ev.CardPledged: lambda event, names: f"{names[event.seat]} puts in {phrases.card_as(event.card, event.symbols)}.",
    ev.TokenPledged: lambda event, names: f"{names[event.seat]} puts in a {phrases.token(event.token)}.",
    ev.ShieldsPledged: lambda event, names: f"{names[event.seat]} puts in {counted(event.count, 'shield')}.",
    ev.Volunteered: lambda event, names: f"{names[event.seat]} takes it on.",
    ev.Declined: lambda event, names: f"{names[event.seat]} passes.",
    ev.PledgesSpent: lambda event, names: "",
    ev.PledgesReturned: lambda event, names: "What was put in goes back.",
    ev.ChallengeSettled: _challenge_settled,
    ev.GandalfCalled: _gandalf_called,
    ev.GandalfCardUsed: lambda event, names: (
        f"{names[event.seat]} picks Gandalf's {name(event.card)}{_for(event.beneficiary, names)}."
    ),
    ev.RingPutOn: _ring_put_on,
    ev.ScenarioEnded: lambda event, names: f"The way through {LOCATION_NAMES[event.location]} is at an end.",
    ev.RingPassed: lambda event, names: f"{names[event.seat]} carries the Ring from here.",
    ev.TokensReturned: lambda event, names: "All life tokens go back.",
    ev.AttemptStarted: lambda event, names: f"{names[event.seat]} tries to throw the Ring into Mount Doom.",
    ev.GameEnded: _game_ended,
}


def narrate(event: Event, names: Names) -> str:
    """Return an event, redacted or not, as a sentence; or "" if it isn't worth one."""
    return _SENTENCES[type(event)](event, names)
