"""The safe havens, the end of a scenario, elimination and the endings."""

import pytest

from tablestream.rules import Asking, Outcome
from tablestream.titles.lotr import actions as ac
from tablestream.titles.lotr import events as ev
from tablestream.titles.lotr import questions as qu
from tablestream.titles.lotr.game import TRAITS, LotrGame
from tablestream.titles.lotr.pieces import Card, Challenge, Ending, Face, GandalfCard, Location, Tile, Token
from tests.titles.lotr.scene import (
    ALL_TOKENS,
    FIGHT,
    FRODO,
    HIDE,
    MERRY,
    PIPPIN,
    SAM,
    TRAVEL,
    Loaded,
    Scene,
    facing,
    playing,
)

FRODOS_TILE = [(FRODO, qu.NextTile())]


@pytest.mark.parametrize(("options", "sauron"), [({}, 12), ({"sauron": "15"}, 15), ({"sauron": "10"}, 10)])
def test_a_game_starts_with_six_cards_each_and_sauron_where_the_table_wants_him(options, sauron):
    game = LotrGame(TRAITS.setup(5, options), Loaded([]))
    game.start()
    view = game.public_view()
    assert (view.sauron, view.ring_bearer, [player.hand_size for player in view.players]) == (sauron, FRODO, [6] * 5)
    assert game.required()[0].question.challenge is Challenge.LEAVING_BAG_END


def test_bag_end_takes_two_hide_from_one_player_or_moves_sauron_1():
    paid = Scene(Location.BAG_END, deck=[Card.GREY_HIDE] * 2).pay(FRODO, Card.GREY_HIDE, Card.GREY_HIDE)
    unpaid = Scene(Location.BAG_END).decline(FRODO, SAM, PIPPIN)
    assert (paid.sauron, unpaid.sauron) == (15, 14)
    assert paid.table.location is unpaid.table.location is Location.RIVENDELL


def test_preparations_trade_a_roll_for_four_cards_shared_out_openly():
    scene = Scene(Location.BAG_END, options={"preparations": "on"}, rolls=[Face.TWO_DOTS]).do(FRODO, ac.Volunteer())
    cards = scene.game.public_view().cards_to_share
    scene.do(FRODO, *map(ac.GiveCard, cards, [SAM, SAM, SAM, FRODO]))
    assert (scene.positions, scene.hand_sizes) == ([2, 0, 0], [7, 9, 6])
    assert scene.asked[0][1].challenge is Challenge.LEAVING_BAG_END


def test_preparations_can_be_declined():
    scene = Scene(Location.BAG_END, options={"preparations": "on"}).decline(FRODO)
    assert (scene.rollers, scene.hand_sizes) == ([], [6, 6, 6])


@pytest.mark.parametrize("dealt", [[4, 4], [4, 4, 4], [3, 3, 3, 3], [3, 3, 2, 2, 2]])
def test_rivendell_deals_its_cards_by_the_number_of_players(dealt):
    scene = Scene(Location.RIVENDELL, seats=len(dealt))
    assert (scene.hand_sizes, len(scene.table.set_aside)) == (dealt, 12 - sum(dealt))


def test_at_the_council_a_card_just_received_can_be_passed_on():
    scene = Scene(Location.RIVENDELL, hands={FRODO: [Card.GREY_HIDE]})
    scene.do(FRODO, ac.GiveCard(Card.GREY_HIDE, SAM)).do(SAM, ac.GiveCard(Card.GREY_HIDE, PIPPIN))
    assert scene.asked == [(PIPPIN, qu.WhichGift(FRODO))]
    assert Card.GREY_HIDE in scene.decline(PIPPIN).hand(PIPPIN)


def test_leaving_rivendell_costs_each_a_friend_or_a_roll():
    scene = Scene(Location.RIVENDELL, hands={SAM: [Card.GREY_FRIEND]}).decline(FRODO, SAM, PIPPIN)
    scene.decline(FRODO).pay(SAM, Card.GREY_FRIEND).decline(PIPPIN)
    assert (scene.rollers, scene.table.location, scene.asked) == ([FRODO, PIPPIN], Location.MORIA, FRODOS_TILE)


def test_lothlorien_deals_among_the_living_from_the_bearer_and_4_each_at_most():
    assert Scene(Location.LOTHLORIEN, seats=5, bearer=MERRY).hand_sizes == [2, 2, 2, 3, 3]
    assert Scene(Location.LOTHLORIEN, seats=4, out=[SAM, PIPPIN]).hand_sizes == [4, 0, 0, 4]


def test_lothlorien_sells_each_player_one_rest_for_2_shields():
    scene = Scene(Location.LOTHLORIEN, shields={FRODO: 4, PIPPIN: 2}, positions={FRODO: 3})
    scene.do(FRODO, ac.PledgeShields(2), ac.Heal()).do(PIPPIN, ac.PledgeShields(2))
    assert (scene.shields, scene.positions, scene.hand_sizes) == ([2, 0, 0], [2, 0, 0], [4, 4, 6])


def test_leaving_lothlorien_costs_each_a_wild_or_a_roll_and_the_bearer_starts():
    scene = Scene(Location.LOTHLORIEN, bearer=SAM, hands={SAM: [Card.WHITE_WILD]})
    scene.pay(SAM, Card.WHITE_WILD).decline(PIPPIN, FRODO)
    assert (scene.rollers, scene.table.location) == ([PIPPIN, FRODO], Location.HELMS_DEEP)
    assert scene.asked == [(SAM, qu.NextTile())]


def test_every_turn_and_every_step_of_a_haven_is_a_new_turn_for_the_clock():
    haven, scenario = Scene(Location.RIVENDELL), playing()
    before = haven.game.turn, scenario.game.turn
    assert haven.decline(FRODO, SAM).game.turn == before[0]
    assert haven.decline(PIPPIN).game.turn == before[0] + 1
    assert scenario.do(FRODO, ac.DrawCards()).game.turn == before[1] + 1


def leaving_helms_deep(**position):
    return Scene(Location.HELMS_DEEP, tiles=[Tile.FIGHT], markers={FIGHT: 9}, **position).turn_up()


def test_each_missing_kind_of_token_costs_a_step_and_then_all_go_back():
    scene = leaving_helms_deep(tokens={FRODO: ALL_TOKENS, SAM: [Token.SUN] * 3}, shields={SAM: 2}, sauron=11)
    assert (scene.positions, scene.shields[SAM], scene.sauron) == ([0, 2, 3], 2, 11)
    assert scene.tokens(FRODO) == scene.tokens(SAM) == []


@pytest.mark.parametrize(
    ("rings", "bearer"),
    [((0, 2, 1), SAM), ((0, 0, 0), PIPPIN), ((1, 1, 0), FRODO), ((1, 0, 1), PIPPIN), ((2, 1, 1), FRODO)],
)
def test_most_ring_tokens_takes_the_ring_and_ties_go_left_of_the_old_bearer(rings, bearer):
    scene = leaving_helms_deep(bearer=SAM, tokens={seat: [Token.RING] * count for seat, count in enumerate(rings)})
    assert (scene.table.bearer, scene.asked) == (bearer, [(bearer, qu.NextTile())])
    assert scene.hand_sizes == [2 * (seat == bearer) for seat in range(3)]


def test_a_hobbit_lost_at_the_token_check_cannot_take_the_ring():
    scene = leaving_helms_deep(tokens={SAM: [Token.RING] * 3}, positions={SAM: 13})
    assert (scene.table.living, scene.table.bearer) == ((FRODO, PIPPIN), PIPPIN)


def test_sauron_eliminates_whoever_he_reaches_or_passes_and_they_keep_only_shields():
    belongings = {"hands": {SAM: [Card.GREY_HIDE, Card.BOW]}, "tokens": {SAM: ALL_TOKENS}, "shields": {SAM: 6}}
    scene = facing(Challenge.ORCS_ATTACK_THE_GATE, positions={SAM: 14, PIPPIN: 13}, **belongings)
    assert (scene.table.living, scene.table.discards, scene.table.spent) == ((FRODO,), (Card.GREY_HIDE,), (Card.BOW,))
    assert (scene.shields[SAM], scene.tokens(SAM), scene.game.decisions(SAM)) == (6, [], [])


def test_an_active_player_eliminated_in_mid_card_loses_its_other_symbols():
    position = {"active": PIPPIN, "markers": {FIGHT: 6}, "positions": {PIPPIN: 14}, "rolls": [Face.ONE_DOT]}
    scene = playing(hands={PIPPIN: [Card.GIMLI]}, **position).do(PIPPIN, ac.PlayCard(Card.GIMLI, FIGHT))
    assert (scene.table.markers[FIGHT], scene.asked) == (7, FRODOS_TILE)


def test_one_survivor_plays_on_alone():
    assert playing(out=[SAM, PIPPIN]).do(FRODO, ac.DrawCards()).asked == FRODOS_TILE


@pytest.mark.parametrize(
    ("location", "space", "score"),
    [(Location.MORIA, 0, 10), (Location.HELMS_DEEP, 4, 34), (Location.SHELOBS_LAIR, 9, 49), (Location.MORDOR, 5, 52)],
)
def test_losing_the_bearer_scores_the_number_under_the_main_marker(location, space, score):
    markers = {TRAVEL if location is Location.MORDOR else FIGHT: space}
    scene = Scene(location, markers=markers, tiles=[Tile.RING], positions={FRODO: 14}, shields={SAM: 3}).turn_up()
    assert scene.log[-1] == ev.GameEnded(Ending.RING_BEARER_ELIMINATED, score, 3, score)
    assert scene.game.outcome() == Outcome((score,) * 3, (), "ring_bearer_eliminated")


def test_a_loss_scores_0_before_moria_and_20_in_lothlorien():
    bag_end = Scene(Location.BAG_END, positions={FRODO: 14}).decline(FRODO, SAM, PIPPIN)
    lothlorien = Scene(Location.LOTHLORIEN, positions={FRODO: 14}, rolls=[Face.ONE_DOT]).decline(FRODO)
    assert (bag_end.log[-1].score, lothlorien.log[-1].score) == (0, 20)


def at_mount_doom(**position):
    return Scene(Location.MORDOR, tiles=[Tile.TRAVEL], markers={TRAVEL: 12}, **position).turn_up()


def test_destroying_the_ring_scores_60_and_all_shields_and_everybody_wins():
    scene = at_mount_doom(shields={FRODO: 4, SAM: 5}, out=[SAM])
    assert (scene.rollers, scene.positions) == ([FRODO, FRODO], [0, 0, 0])
    assert scene.log[-2:] == [ev.BigShieldDrawn(FRODO, 1), ev.GameEnded(Ending.RING_DESTROYED, 70, 10, 60)]
    assert scene.game.outcome() == Outcome((70, 70, 70), (0, 1, 2), "ring_destroyed")


def test_if_the_former_bearer_falls_at_the_volcano_the_next_hobbit_tries():
    scene = at_mount_doom(positions={FRODO: 14}, rolls=[Face.BLANK, Face.ONE_DOT])
    assert (scene.rollers, scene.game.outcome().name) == ([FRODO, FRODO, SAM], "ring_destroyed")


def test_the_last_spaces_roll_can_still_lose_the_bearer():
    scene = at_mount_doom(positions={FRODO: 14}, rolls=[Face.ONE_DOT])
    assert scene.log[-1] == ev.GameEnded(Ending.RING_BEARER_ELIMINATED, 60, 0, 60)


def test_if_the_last_spaces_roll_eliminates_the_active_player_the_attempts_start_to_their_left():
    scene = at_mount_doom(active=SAM, positions={SAM: 14}, rolls=[Face.ONE_DOT])
    assert scene.happened(ev.AttemptStarted) == [ev.AttemptStarted(PIPPIN)]


def test_if_everybody_falls_at_the_volcano_the_score_is_60_and_nobody_wins():
    rolls = [Face.BLANK, Face.TWO_CARDS, Face.EYE]
    scene = at_mount_doom(positions={SAM: 14, PIPPIN: 14}, shields={SAM: 4}, rolls=rolls)
    assert scene.log[-1] == ev.GameEnded(Ending.FAILED_AT_MOUNT_DOOM, 60, 4, 60)
    assert scene.game.outcome() == Outcome((60, 60, 60), (), "failed_at_mount_doom")


def test_the_ring_reaches_the_volcano_without_the_last_spaces_roll():
    scene = playing(Location.MORDOR, active=SAM, markers={TRAVEL: 11}).do(FRODO, ac.PutOnRing(), ac.ChooseLine(TRAVEL))
    assert (scene.rollers, scene.game.outcome().name) == ([FRODO, SAM], "ring_destroyed")


def test_the_belt_gets_a_hobbit_through_the_volcano():
    scene = at_mount_doom(hands={SAM: [Card.BELT]}, asking=Asking.BEFORE_HARM, rolls=[Face.BLANK, Face.TWO_CARDS])
    scene.do(SAM, ac.CarryOn(), ac.PlayYellowCard(Card.BELT, FRODO))
    assert (scene.rollers, scene.game.outcome().name) == ([FRODO], "ring_destroyed")


def test_no_prompt_is_left_for_a_player_eliminated_while_queued():
    scene = facing(Challenge.WATCHER_IN_THE_WATER, positions={SAM: 14}, rolls=[Face.EYE]).decline(FRODO)
    assert ([seat for seat, _ in scene.asked], scene.game.decisions(SAM)) == ([PIPPIN], [])


def test_no_roll_or_discard_is_left_for_an_eliminated_player():
    twice = facing(Challenge.SHELOB_APPEARS, active=SAM, positions={SAM: 14}, rolls=[Face.ONE_DOT])
    assert twice.do(SAM, ac.Volunteer()).rollers == [SAM]
    tokens = {FRODO: [Token.HEART]}
    fields = facing(
        Challenge.PELENNOR_FIELDS, seats=2, active=SAM, tokens=tokens, positions={SAM: 14}, rolls=[Face.EYE]
    )
    assert fields.do(FRODO, ac.PledgeToken(Token.HEART)).asked == FRODOS_TILE
    assert len(fields.happened(ev.HobbitEliminated)) == 1


def test_an_event_finishes_for_the_others_before_the_next_player_takes_over():
    scene = facing(Challenge.WATCHER_IN_THE_WATER, active=SAM, positions={SAM: 14}, rolls=[Face.ONE_DOT])
    scene.decline(SAM, PIPPIN, FRODO)
    assert (scene.rollers, scene.asked) == ([SAM, PIPPIN, FRODO], [(PIPPIN, qu.NextTile())])


def test_the_turn_is_not_lost_after_an_each_player_event():
    scene = facing(Challenge.WATCHER_IN_THE_WATER, active=SAM).decline(SAM, PIPPIN, FRODO)
    assert (scene.asked, scene.happened(ev.TurnStarted)) == ([(SAM, qu.NextTile())], [ev.TurnStarted(SAM)])


def test_the_turn_is_not_lost_after_a_gandalf_card():
    scene = playing(active=SAM, hands={SAM: [Card.WHITE_HIDE, Card.BOW]}, shields={FRODO: 5})
    before = scene.do(SAM, ac.PlayCard(Card.WHITE_HIDE, HIDE)).game.required()
    assert scene.call_gandalf(FRODO, GandalfCard.FORESIGHT, PIPPIN).time_out().game.required() == before


def test_a_scenario_ends_once_when_guidance_finishes_it_in_the_window_of_the_sixth_event():
    position = {"markers": {FIGHT: 8}, "shields": {SAM: 5}, "asking": Asking.ALWAYS}
    scene = facing(Challenge.ORCS_CONQUER, **position).call_gandalf(SAM, GandalfCard.GUIDANCE, line=FIGHT).carry_on()
    assert (len(scene.happened(ev.ScenarioEnded)), len(scene.happened(ev.RingPassed))) == (1, 1)
    assert (scene.table.location, scene.table.events_passed, scene.sauron) == (Location.SHELOBS_LAIR, 0, 15)


def test_a_scenario_ends_once_and_at_once_when_a_first_card_overshoots_the_main_line():
    scene = playing(Location.HELMS_DEEP, markers={FIGHT: 9}, hands={FRODO: [Card.GIMLI, Card.BOW]})
    scene.do(FRODO, ac.PlayCard(Card.GIMLI, FIGHT))
    assert (len(scene.happened(ev.ScenarioEnded)), len(scene.happened(ev.BigShieldDrawn))) == (1, 1)
    assert (scene.table.markers[FIGHT], len(scene.table.tiles), scene.asked) == (0, 23, [(SAM, qu.NextTile())])


def test_a_reshuffle_in_mid_draw_duplicates_nothing_and_leaves_feature_cards_out():
    scene = playing(deck_size=1, hands={SAM: [Card.BOW, Card.GREY_HIDE]})
    scene.do(SAM, ac.DiscardCard(Card.BOW), ac.DiscardCard(Card.GREY_HIDE)).do(FRODO, ac.DrawCards())
    assert (scene.hand_sizes, len(scene.table.deck), scene.table.discards) == ([2, 0, 0], 58, ())
    assert scene.table.spent == (Card.BOW,)


def test_with_the_deck_and_the_discards_empty_a_player_draws_what_there_is():
    scene = playing()
    scene.game.apply(ev.CardsDrawn(SAM, 59, scene.table.deck[:59]))
    assert scene.do(FRODO, ac.DrawCards()).hand_sizes == [1, 59, 0]
