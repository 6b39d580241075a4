"""The C trainer has the product's fixed data, features and values, and its practice games follow the rules."""

from collections import Counter
from random import Random

import pytest

from tablestream.rules import Asking, FastChance
from tablestream.rules.piles import plus, without
from tablestream.titles.lotr import actions as ac
from tablestream.titles.lotr import events as ev
from tablestream.titles.lotr.boards import BIG_SHIELDS, BOARDS
from tablestream.titles.lotr.cards import CARDS, HOBBIT_CARDS, HOBBIT_DECK, YELLOW_CARDS
from tablestream.titles.lotr.challenges import TERMS
from tablestream.titles.lotr.die import FACES
from tablestream.titles.lotr.frames import PendingEvent, TilePhase
from tablestream.titles.lotr.pieces import (
    Card,
    Challenge,
    Colour,
    Face,
    GandalfCard,
    Location,
    Payer,
    SpaceKind,
    Symbol,
    Tile,
    Token,
)
from tablestream.titles.lotr.rules.asking import danger
from tablestream.titles.lotr.tactics import network
from tablestream.titles.lotr.tactics.evaluation import value
from tablestream.titles.lotr.tactics.features import weigh
from tablestream.titles.lotr.tactics.observation import observe
from tablestream.titles.lotr.tactics.outlook import Phase
from tablestream.titles.lotr.tactics.prices import WORTH
from tablestream.titles.lotr.tactics.weights import TABLES
from tablestream.titles.lotr.title import TITLE
from tests.titles.lotr.tactics.replay import PAUSES, TURN, OneFace, Replay
from tests.titles.lotr.tactics.test_model import decisions_of
from tests.titles.lotr.tactics.trainer import NETWORKS, Hand, Outlook, in_c, probing, public_part

GAMES = 20
SPACES = dict(zip("sBrhud+", SpaceKind, strict=False))
UNMODELLED = {Challenge.PREPARATIONS, Challenge.FORCED_DISCARD}
"""The trainer has no terms for these: the first is a table option, and the second is part of a roll."""
ROLL_THEN_DISCARD = (Challenge.PELENNOR_FIELDS, Challenge.MOUTH_OF_SAURON)
AID = (ev.YellowCardPlayed, ev.GandalfCardUsed)
EVERY_RULE = {
    *((each.name, met) for each in Challenge if each not in UNMODELLED for met in (True, False)),
    (Challenge.FORCED_DISCARD.name, False),
    *(f"YellowCardPlayed {card.name}" for card in YELLOW_CARDS),
    *(f"GandalfCardUsed {card.name}" for card in GandalfCard),
    *(kind.__name__ for kind in (ac.PlayCard, ac.DrawCards, ac.Heal, ac.EndTurn, ac.ChooseLine, ac.PutOnRing)),
    *(kind.__name__ for kind in (ev.HobbitEliminated, ev.RingPassed, ev.BigShieldDrawn, ev.GameEnded)),
} - {(Challenge.RING_IS_MINE.name, True)}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    with probing(tmp_path_factory.mktemp("probe"), TABLES) as ask:
        yield ask


@pytest.fixture(scope="module")
def positions():
    """Every position of some games between bots, with each number of players and each start for Sauron.

    In some, the bots take a seat or two for people's.
    """
    return [
        game.copy()
        for seed in range(GAMES)
        for game, _ in decisions_of(
            2 + seed % 4,
            seed,
            erratic=0.1 * (seed % 5 == 0),
            options={"sauron": ("15", "12", "10")[seed % 3]},
            people=((), (), (), (0,), (1,), (), (0, 1))[seed % 7],
        )
    ]


@pytest.fixture(scope="module")
def outlooks(positions):
    """Some seat's outlook on each position, unless it holds one of the kinds of harm that the trainer keeps apart."""
    rng = Random(0)
    every = [observe(game, rng.randrange(game.setup.seats)) for game in positions]
    for outlook in every[::5]:
        # Bots seldom come to a roll with few cards.
        poorer, seat = outlook.copy(), rng.choice(outlook.living)
        poorer.rolls[seat] += rng.randint(1, 2)
        for _ in range(poorer.hand_sizes[seat] - rng.randrange(3)):
            poorer.lose_card(seat)
        every.append(poorer)
    return [
        outlook
        for outlook in every
        if not outlook.checking_tokens and (outlook.result, outlook.tile_due, outlook.attempting) == (None, None, None)
    ]


def test_the_trainer_has_the_same_cards(ask):
    facts, cards = ask("d"), [CARDS[card] for card in Card]
    assert facts["symbols"] == [card.symbol or 0 for card in cards]
    assert facts["counts"] == [card.symbol_count for card in cards]
    assert facts["colours"] == [0 if card.colour is Colour.YELLOW else card.colour for card in cards]
    assert facts["worth"] == [[prices[card] for card in Card] for place in BOARDS for prices in WORTH[place]]


def test_the_trainer_has_the_same_boards(ask):
    facts = ask("d")
    cards = {str(digit): card for digit, card in enumerate(facts["line_cards"])}
    theirs = [
        (length, [(SPACES.get(x, SpaceKind.CARD), cards.get(x)) for x in text]) for length, text in facts["lines"]
    ]
    lines = [board.lines.get(line, ()) for board in BOARDS.values() for line in Symbol if line is not Symbol.WILD]
    assert theirs == [(len(spaces), [(space.kind, space.card) for space in spaces]) for spaces in lines]
    assert facts["main_lines"] == [board.main_line for board in BOARDS.values()]


def test_the_trainer_has_the_same_die(ask):
    facts = ask("d")
    assert {face + 1 for face in facts["rolls"]} == set(FACES)
    assert facts["ring_steps"] == [FACES[face].ring_steps for face in Face]


@pytest.mark.parametrize(
    "challenge",
    [each for each in Challenge if TERMS[each].payer is not Payer.NOBODY and each not in UNMODELLED],
    ids=lambda challenge: challenge.name,
)
def test_the_trainer_asks_the_same_players_for_the_same_cost(ask, challenge):
    terms, cost = TERMS[challenge], TERMS[challenge].cost
    assert ask("d")["terms"][challenge - 1] == [
        *(terms.payer, terms.turned_symbols, 0, *map(cost.symbols.count, Symbol), cost.cards, cost.card or 0),
        *(*map(cost.tokens.count, Token), cost.any_tokens, cost.shields, cost.corruption, cost.rolls),
    ]


@pytest.mark.parametrize("seats", TITLE.traits.seat_counts)
def test_a_practice_game_starts_with_the_same_table_tiles_and_deck(ask, seats):
    game, _ = TITLE.new_game(TITLE.traits.setup(seats), FastChance(Random(0)))
    start = ask("b", outlook=Outlook(seats=seats, sauron=game.table.sauron))
    assert table_in(start) == public_part(in_c(observe(game, 0)))
    assert sorted(card for pile in (start["deck"], *start["hands"]) for card in pile) == sorted(HOBBIT_DECK)


def test_the_trainer_picks_the_rows_that_the_product_adds_up(ask, outlooks):
    rows = [[row for table in network.tables(each).values() for row in table] for each in NETWORKS]
    tables = [name for name, table in network.tables(NETWORKS[0]).items() for _ in table]
    used = Counter()
    for outlook in outlooks:
        if not outlook.finished() and outlook.phase is not Phase.TURN_OVER:
            picked = ask("f", outlook=in_c(outlook))
            assert sum(rows[picked["network"]][row] for row in picked["rows"]) == weigh(outlook), outlook
            used.update([NETWORKS[picked["network"]], *(tables[row] for row in picked["rows"])])
    assert set(used) == {*NETWORKS, *tables}


def test_the_trainer_asks_everybody_before_the_same_events_as_the_rules_do(ask, positions):
    rng, verdicts = Random(0), Counter()
    for game in positions:
        if isinstance(game.agenda[-1], TilePhase):
            game = varied(game.copy(), rng)
            deadly = danger.of_event(game.table, PendingEvent())
            assert ask("e", outlook=in_c(observe(game, 0)))["deadly"] == deadly, game.table
            verdicts[deadly] += 1
    assert min(verdicts[True], verdicts[False]) > 50


def test_the_trainer_values_a_position_as_the_product_does(ask, outlooks):
    rng, ends = Random(0), set()
    for outlook in outlooks:
        # A bot values what its options lead to, which includes the scenario's end and a hobbit's.
        later = outlook.copy()
        later.advance(rng.choice(list(later.markers)), rng.randint(1, 4))
        later.suffer(rng.choice(later.living), rng.choice(list(Face)))
        if later.finished():
            ends.add(later.scenario)
        for each in (outlook, later):
            assert ask("v", outlook=in_c(each))["value"] == pytest.approx(value(each.copy()), abs=1e-6), each
    assert ends == set(BOARDS)


def test_each_step_of_the_trainer_is_legal_and_leaves_the_table_as_the_rules_do(ask, positions):
    rng, seen = Random(0), Counter()
    for game in starts(positions, rng):
        step, replay = step_both(ask, game, rng)
        if is_simplified(replay):
            seen["simplified"] += 1
            continue
        table, story = replay.game.table, replay.events
        assert step["lost"] == (table.ending is not None), story
        if not step["lost"]:
            theirs, ours = table_in(step), public_part(in_c(observe(replay.game, 0)))
            if not table.in_scenario:
                del theirs["phase"], ours["phase"]  # At Mount Doom it is nobody's turn.
            assert theirs == ours, story
            assert step["hands"] == [list(player.hand) for player in table.players], story
            assert sorted(step["discards"]) == sorted(table.discards), story
            assert replay.unused() == {}, story
        seen["compared"] += 1
        seen.update((settled.challenge.name, settled.met) for settled in replay.happened(ev.ChallengeSettled))
        seen.update(f"{type(event).__name__} {event.card.name}" for event in replay.happened(AID))
        seen.update(type(each).__name__ for each in (*replay.actions, *story))
    assert seen["simplified"] < seen["compared"] / 20
    assert EVERY_RULE - set(seen) == set()


def starts(positions, rng):
    """Yield the positions from which the trainer takes a step, and variations that bring on the rarer rules."""
    for game in positions:
        if game.table.location is Location.BAG_END and game.agenda[-1].seats[0] == 0 and not game.table.pledges:
            yield from (game.copy() for _ in range(10))
        elif isinstance(game.agenda[-1], TURN):
            yield game.copy()
            if isinstance(game.agenda[-1], TilePhase):
                yield from (varied(game.copy(), rng) for _ in range(4))


def varied(game, rng):
    """Put a harmful tile and any event next, move the side lines, and change what the hobbits own."""
    table, board = game.table, BOARDS[game.table.location]
    table.events_passed = rng.randrange(len(board.events))
    tile = rng.choice([tile for tile in table.tiles if tile >= Tile.SUNDIAL])
    dice = [index for index, space in enumerate(board.lines[board.main_line]) if space.kind is SpaceKind.DIE]
    if dice and Tile(board.main_line) in table.tiles and rng.random() < 0.3:
        tile, table.markers[board.main_line] = Tile(board.main_line), rng.choice(dice)
    table.tiles = (tile, *without(table.tiles, tile))
    for line in sorted(board.lines.keys() - {board.main_line}):
        table.markers[line] = min(table.markers[line] + rng.randrange(8), len(board.lines[line]))
    players = [table.players[seat] for seat in table.living]
    for player in players:
        player.shields += rng.randrange(3)
        player.tokens = plus(player.tokens, rng.sample(list(Token), 1))
    for pile in ("spent", "unclaimed"):
        for card in getattr(table, pile):
            at_hand = card in YELLOW_CARDS if pile == "spent" else CARDS[card].home is table.location
            if at_hand and rng.random() < 0.5:
                setattr(table, pile, without(getattr(table, pile), card))
                player = rng.choice(players)
                player.hand = plus(player.hand, (card,))
    for poorest in rng.sample(players, rng.randrange(len(players))):
        table.spent = plus(table.spent, [card for card in poorest.hand[1:] if card not in HOBBIT_CARDS])
        poorest.hand = poorest.hand[:1]
    return game


def step_both(ask, game, rng):
    """Have the trainer take a step with at most one aid, and the rules take it after it.

    The two draw and roll in different orders. So within a step all rolls are alike, and so is all of the deck.
    """
    table, card = game.table, rng.choice(sorted(HOBBIT_CARDS))
    face = rng.choice([*Face, *[Face.TWO_CARDS] * 3])  # The rarest rules are for a hobbit who is short of cards.
    game.chance, game.asking = OneFace(face), (Asking.ALWAYS,) * game.setup.seats
    table.deck, table.discards = (card,) * len(HOBBIT_DECK), ()
    table.big_shields = (sum(BIG_SHIELDS) // len(BIG_SHIELDS),) * len(BIG_SHIELDS)
    step = ask(
        "s",
        outlook=in_c(observe(game, 0)),
        hands=tuple(Hand(len(player.hand), player.hand) for player in table.players),
        tiles=table.tiles,
        tiles_left=len(table.tiles),
        deck_card=card,
        face=face - 1,
        aid_pauses=rng.getrandbits(len(PAUSES)),
        seed=rng.getrandbits(31),
    )
    return step, Replay(game, step["choices"], step["tiles"]).run()


def is_simplified(replay):
    """Return whether it can matter that the trainer's dice wait until the move or the event is otherwise over."""
    rollers = [roll.seat for roll in replay.happened(ev.DieRolled)]
    out = [hobbit.seat for hobbit in replay.happened(ev.HobbitEliminated)]
    if not rollers or not out:
        return False
    discarding = any(event.challenge in ROLL_THEN_DISCARD for event in replay.happened(ev.EventStarted))
    return len(rollers) > 1 or out != rollers or discarding or any(map(moves_far, replay.actions))


def moves_far(action):
    if isinstance(action, ac.PlayCard):
        return CARDS[action.card].symbol_count > 1
    return isinstance(action, ac.UseGandalfCard) and action.line is not None


def table_in(answer):
    return public_part(Outlook.from_buffer_copy(bytes.fromhex(answer["table"])))
