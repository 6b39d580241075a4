"""Samples what a viewer can't know. The table is built from one view alone, so no secret can leak into it."""

from random import Random

from tablestream.rules import Seat
from tablestream.rules.piles import minus, plus
from tablestream.titles.lotr.cards import CARDS, FEATURE_CARDS, HOBBIT_CARDS, HOBBIT_DECK
from tablestream.titles.lotr.pieces import Card
from tablestream.titles.lotr.rules.table import Player, Table
from tablestream.titles.lotr.tiles import ALL_TILES
from tablestream.titles.lotr.view import View


def guess_table(view: View, rng: Random) -> Table:
    """Return a table that looks the same to the view's viewer."""
    players = [
        Player(
            seen.alive,
            seen.position,
            seen.shields,
            seen.tokens,
            seen.known_cards,
            seen.known_cards,
            seen.min_hidden_features,
        )
        for seen in view.players
    ]
    if view.own is not None:
        players[view.own.seat].hand = view.own.hand
        for given in view.own.given_cards:
            receiver = players[given.receiver]
            receiver.hand += (given.card,)
            receiver.gifts += ((view.own.seat, given.card),)
    deck, set_aside = _place_unseen_cards(view, players, rng)
    foreseen = () if view.own is None else view.own.foreseen_tiles
    tiles = minus(ALL_TILES, view.turned_tiles + foreseen)
    return Table(
        players=players,
        living=tuple(Seat(seat) for seat, player in enumerate(players) if player.alive),
        sauron=view.sauron,
        location=view.location,
        in_scenario=view.in_scenario,
        turn=view.turn,
        active=view.active,
        bearer=view.ring_bearer,
        ring_used=view.ring_used,
        markers={marker.line: marker.space for marker in view.markers},
        events_passed=view.events_passed,
        tiles=(*foreseen, *rng.sample(tiles, len(tiles))),
        turned_tiles=view.turned_tiles,
        foreseer=view.foreseer,
        foreseen=view.foreseen_count,
        deck=deck,
        discards=view.discards,
        to_share=view.cards_to_share,
        unclaimed=view.unclaimed_cards,
        set_aside=set_aside,
        spent=view.spent_cards,
        big_shields=tuple(rng.sample(view.big_shields, len(view.big_shields))),
        gandalf_cards=view.gandalf_cards,
        pledges=view.pledges,
        ending=view.outcome,
        score=0 if view.outcome is None else view.score,
    )


def _place_unseen_cards(view: View, players: list[Player], rng: Random) -> tuple[tuple[Card, ...], tuple[Card, ...]]:
    """Fill up the hands, which hold only what the viewer is sure of. Return the deck and the cards set aside."""
    seen = [*view.discards, *view.cards_to_share, *view.unclaimed_cards, *view.spent_cards]
    seen += [pledge.card for pledge in view.pledges if pledge.card is not None]
    seen += [card for player in players for card in player.hand]
    unseen = list(minus(HOBBIT_DECK + FEATURE_CARDS, seen))
    rng.shuffle(unseen)
    hobbit_cards = [card for card in unseen if card in HOBBIT_CARDS]
    features = [card for card in unseen if card not in HOBBIT_CARDS]

    set_aside = []
    for home in view.set_aside:
        set_aside.append(next(card for card in features if CARDS[card].home is home))
        features.remove(set_aside[-1])
    # Taking those out has left the rest with the other haven's cards towards the front.
    rng.shuffle(features)

    viewer = None if view.own is None else view.own.seat
    others = [(player, view.players[seat].hand_size) for seat, player in enumerate(players) if seat != viewer]
    for player, _ in others:
        missing = player.min_hidden_features - sum(card not in HOBBIT_CARDS for _, card in player.gifts)
        player.hand = plus(player.hand, [features.pop() for _ in range(missing)])
    rest = features + hobbit_cards[view.deck_size :]
    rng.shuffle(rest)
    for player, size in others:
        player.hand = plus(player.hand, [rest.pop() for _ in range(size - len(player.hand))])
    return tuple(hobbit_cards[: view.deck_size]), tuple(set_aside)
