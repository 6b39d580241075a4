"""The English for the game's things, shared by labels, narration and rendering."""

from collections import Counter
from collections.abc import Iterable, Sequence

from tablestream.rules.phrases import counted, listed
from tablestream.titles.lotr.actions import UseGandalfCard
from tablestream.titles.lotr.cards import CARDS, HOBBIT_CARDS
from tablestream.titles.lotr.challenges import TERMS
from tablestream.titles.lotr.costs import Cost
from tablestream.titles.lotr.hobbits import CHARACTERS
from tablestream.titles.lotr.pieces import Card, Challenge, Ending, GandalfCard, Hobbit, Payer, Symbol, Tile, Token
from tablestream.titles.lotr.rules.havens import Step
from tablestream.titles.lotr.tiles import TILES

ENDINGS = {
    Ending.RING_DESTROYED: "The Ring is destroyed",
    Ending.FAILED_AT_MOUNT_DOOM: "The last hobbit falls at Mount Doom",
    Ending.RING_BEARER_ELIMINATED: "The Ring-bearer is lost",
    Ending.RING_IS_MINE: "Sauron has the Ring",
}

_PAYERS = {
    Payer.GROUP: "the group",
    Payer.ONE_PLAYER: "one player",
    Payer.EACH_PLAYER: "each player",
    Payer.ACTIVE_PLAYER: "the active player",
    Payer.RING_BEARER: "the Ring-bearer",
    Payer.AFFECTED_PLAYER: "the player",
}


def name(thing: Symbol | GandalfCard | Hobbit) -> str:
    """Return the name of something that is called what its enum is."""
    return thing.name.title()


def hobbit(seat: int) -> str:
    """Return a seat's character, which names it where the players' names aren't at hand."""
    return name(CHARACTERS[seat].hobbit)


def token(kind: Token) -> str:
    """Return, for example, "heart token"."""
    return f"{kind.name.lower()} token"


def card(kind: Card) -> str:
    """Return a card for use in a sentence: "a white Fight", "Aragorn (2 Wild, white)" or "Athelas"."""
    info = CARDS[kind]
    if kind in HOBBIT_CARDS:
        return f"a {info.name}"
    if info.symbol is None:
        return info.name
    return f"{info.name} ({info.symbol_count} {name(info.symbol)}, {info.colour.name.lower()})"


def cards(kinds: Iterable[Card]) -> str:
    """Return cards with equal ones together: "2 white Fight and a grey Hide"."""
    held = Counter(sorted(kinds))
    return listed([card(kind) if count == 1 else f"{count} {CARDS[kind].name}" for kind, count in held.items()])


def symbols(kinds: Iterable[Symbol]) -> str:
    """Return, for example, "1 Friend and 1 Wild"."""
    return listed([f"{count} {name(kind)}" for kind, count in Counter(kinds).items()])


def tiles(kinds: Iterable[Tile]) -> str:
    """Return tiles in the order in which they will be turned up."""
    return ", then ".join(TILES[tile].name for tile in kinds)


def card_as(kind: Card, paid: tuple[Symbol, ...]) -> str:
    """Return a card and what it pays for, unless that is just what it shows."""
    info = CARDS[kind]
    return card(kind) if paid in ((), (info.symbol,) * info.symbol_count) else f"{card(kind)} as {symbols(paid)}"


def cost(price: Cost) -> str:
    """Return all the parts of a cost."""
    parts = [
        symbols(price.symbols),
        price.cards and counted(price.cards, "card"),
        price.card and CARDS[price.card].name,
        *(f"1 {kind.name.lower()}" for kind in price.tokens),
        price.any_tokens and counted(price.any_tokens, "life token"),
        price.shields and counted(price.shields, "shield"),
        price.corruption and f"{counted(price.corruption, 'step')} towards Sauron",
        price.rolls and counted(price.rolls, "roll"),
    ]
    return listed([part for part in parts if isinstance(part, str) and part])


def gandalf_pick(use: UseGandalfCard, names: Sequence[str] = ()) -> str:
    """Return "Magic", "Healing for Sam" or "Guidance on the Fight line". With no `names`, seats go by their hobbits."""
    if use.beneficiary is not None:
        return f"{name(use.card)} for {names[use.beneficiary] if names else hobbit(use.beneficiary)}"
    return name(use.card) if use.line is None else f"{name(use.card)} on the {name(use.line)} line"


def haven_step(step: Step) -> str:
    """Return what happens in a step of a safe haven."""
    return step.description if step.challenge is None else terms(step.challenge)


def terms(challenge: Challenge) -> str:
    """Return all that a challenge says."""
    said = TERMS[challenge]
    if said.condition is not None:
        demand = said.condition.description
    elif said.payer is Payer.NOBODY:
        return said.unmet.description
    elif said.turned_symbols:
        demand = f"{_PAYERS[said.payer]} pays {said.turned_symbols} of a turned-up card's symbol"
    else:
        verb = "takes" if said.cost.corruption or said.cost.rolls else "pays"
        demand = f"{_PAYERS[said.payer]} {verb} {cost(said.cost)}"
    outcomes = (("if so", said.met.description), ("if not", said.unmet.description))
    return "; ".join([demand, *(f"{case}, {effect}" for case, effect in outcomes if effect)])
