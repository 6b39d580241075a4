"""Each of the 24 event boxes, met and not met."""

from tablestream.rules import Asking
from tablestream.titles.lotr import actions as ac
from tablestream.titles.lotr import events as ev
from tablestream.titles.lotr import questions as qu
from tablestream.titles.lotr.costs import Cost
from tablestream.titles.lotr.pieces import Card, Challenge, Ending, Face, GandalfCard, Location, Token
from tests.titles.lotr.scene import FIGHT, FRIEND, FRODO, HIDE, PIPPIN, SAM, TRAVEL, WILD, facing

FRODOS_TILE = [(FRODO, qu.NextTile())]


def test_speak_friend_is_paid_by_two_players_together():
    scene = facing(Challenge.SPEAK_FRIEND, hands={SAM: [Card.GREY_FRIEND], PIPPIN: [Card.WHITE_WILD]})
    scene.decline(FRODO).pay(SAM, Card.GREY_FRIEND).decline(SAM).pay(PIPPIN, Card.WHITE_WILD)
    assert (scene.sauron, scene.hand_sizes, scene.asked) == (15, [0, 0, 0], FRODOS_TILE)


def test_speak_friend_unpaid_moves_sauron_1():
    assert facing(Challenge.SPEAK_FRIEND).decline(FRODO, SAM, PIPPIN).sauron == 14


def test_the_watcher_spares_who_pays_a_hide_and_makes_the_others_roll():
    scene = facing(Challenge.WATCHER_IN_THE_WATER, hands={SAM: [Card.GREY_HIDE]}, rolls=[Face.ONE_DOT, Face.TWO_DOTS])
    scene.decline(FRODO).pay(SAM, Card.GREY_HIDE).decline(PIPPIN)
    assert (scene.rollers, scene.positions, scene.hand(SAM)) == ([FRODO, PIPPIN], [1, 0, 2], [])


def test_the_stone_paid_in_the_turned_up_symbol_wins_the_pipe():
    scene = facing(Challenge.STONE_IN_THE_WELL, active=SAM, deck=[Card.GREY_HIDE], hands={SAM: [Card.LEGOLAS]})
    assert scene.asked == [(SAM, qu.WhatPayment(Challenge.STONE_IN_THE_WELL, Cost((HIDE, HIDE))))]
    scene.pay(SAM, Card.LEGOLAS)
    assert (scene.hand(SAM), scene.table.discards, scene.table.events_passed) == ([Card.PIPE], (Card.GREY_HIDE,), 3)


def test_the_stone_unpaid_moves_sauron_1_and_brings_on_trapped():
    scene = facing(Challenge.STONE_IN_THE_WELL, markers={HIDE: 7, TRAVEL: 7}).decline(FRODO)
    assert scene.sauron == 14
    assert scene.happened(ev.EventStarted)[-1] == ev.EventStarted(Challenge.TRAPPED)


def test_no_line_can_be_moved_between_the_stone_and_trapped_but_magic_can_be_used():
    scene = facing(Challenge.STONE_IN_THE_WELL, shields={SAM: 5}, asking=Asking.BEFORE_HARM).carry_on().decline(FRODO)
    assert scene.asked == [(SAM, qu.BeforeEvent(Challenge.TRAPPED))]
    assert not scene.options(FRODO, ac.PutOnRing)
    cards = {option.card for option in scene.do(SAM, ac.CallGandalf()).choices}
    assert GandalfCard.MAGIC in cards
    assert GandalfCard.GUIDANCE not in cards


def test_trapped_does_nothing_with_both_lines_complete():
    scene = facing(Challenge.TRAPPED, markers={HIDE: 7, TRAVEL: 7})
    assert (scene.sauron, scene.rollers) == (15, [])


def test_trapped_with_one_line_short_moves_sauron_2_and_the_bearer_rolls():
    scene = facing(Challenge.TRAPPED, markers={HIDE: 7, TRAVEL: 6}, bearer=PIPPIN)
    assert (scene.sauron, scene.rollers) == (13, [PIPPIN])


def test_orcs_attack_is_beaten_off_with_5_fight():
    scene = facing(Challenge.ORCS_ATTACK, hands={FRODO: [Card.GIMLI], SAM: [Card.BOROMIR, Card.GREY_FIGHT]})
    scene.pay(FRODO, Card.GIMLI).decline(FRODO).pay(SAM, Card.BOROMIR, Card.GREY_FIGHT)
    assert (scene.sauron, scene.asked) == (15, FRODOS_TILE)


def test_orcs_attack_unpaid_moves_sauron_2():
    assert facing(Challenge.ORCS_ATTACK).decline(FRODO, SAM, PIPPIN).sauron == 13


def test_fly_you_fools_costs_the_volunteer_3_steps_even_if_he_is_sam():
    scene = facing(Challenge.FLY_YOU_FOOLS).decline(FRODO).do(SAM, ac.Volunteer())
    assert (scene.positions, scene.rollers, scene.table.location) == ([0, 3, 0], [], Location.LOTHLORIEN)


def test_fly_you_fools_with_no_volunteer_makes_everybody_roll_from_the_active_player():
    scene = facing(Challenge.FLY_YOU_FOOLS, active=SAM).decline(SAM, PIPPIN, FRODO)
    assert scene.rollers == [SAM, PIPPIN, FRODO]


def test_wormtongue_paid_by_one_player_keeps_the_boards_cards():
    scene = facing(Challenge.WORMTONGUE, hands={SAM: [Card.GREY_FRIEND, Card.GREY_FIGHT]})
    scene.decline(FRODO).pay(SAM, Card.GREY_FRIEND, Card.GREY_FIGHT)
    assert (scene.happened(ev.CardsForfeited), scene.asked) == ([], FRODOS_TILE)


def test_wormtongue_cannot_be_shared_and_unpaid_takes_the_cards_not_yet_won():
    scene = facing(Challenge.WORMTONGUE, hands={SAM: [Card.GREY_FRIEND, Card.THEODEN], PIPPIN: [Card.GREY_FIGHT]})
    assert scene.decline(FRODO).choices == [ac.Decline()]
    scene.decline(SAM, PIPPIN)
    assert set(scene.table.spent) == {Card.EOMER, Card.SHADOWFAX, Card.RIDERS_OF_ROHAN}


def test_the_riders_join_the_active_player_if_friend_is_complete():
    scene = facing(Challenge.RIDERS_OF_ROHAN, markers={FRIEND: 7}, active=SAM)
    assert (scene.hand(SAM), scene.sauron) == ([Card.RIDERS_OF_ROHAN], 15)


def test_the_riders_do_not_come_after_wormtongue_has_won():
    scene = facing(Challenge.WORMTONGUE, markers={FRIEND: 7}).decline(FRODO, SAM, PIPPIN)
    scene.table.tiles = tuple(sorted(scene.table.tiles, key=lambda tile: tile.name != "SUNDIAL"))
    scene.turn_up()
    assert (scene.table.events_passed, scene.hand(FRODO), scene.sauron) == (2, [], 15)


def test_without_the_riders_sauron_moves_1_and_the_bearer_rolls():
    scene = facing(Challenge.RIDERS_OF_ROHAN, markers={FRIEND: 6}, bearer=SAM)
    assert (scene.sauron, scene.rollers) == (14, [SAM])


def test_the_gate_holds_with_travel_on_5_and_everybody_draws_1():
    scene = facing(Challenge.ORCS_ATTACK_THE_GATE, markers={TRAVEL: 5})
    assert (scene.sauron, scene.hand_sizes) == (15, [1, 1, 1])


def test_the_gate_falls_with_travel_on_4_and_sauron_moves_2():
    scene = facing(Challenge.ORCS_ATTACK_THE_GATE, markers={TRAVEL: 4})
    assert (scene.sauron, scene.hand_sizes) == (13, [0, 0, 0])


def test_the_fire_of_orthanc_takes_only_wilds_if_a_wild_is_turned_up():
    hand = [Card.GLAMDRING, Card.GIMLI]
    scene = facing(Challenge.FIRE_OF_ORTHANC, active=SAM, deck=[Card.WHITE_WILD], hands={SAM: hand})
    assert scene.choices == [ac.Decline(), ac.PledgeCard(Card.GLAMDRING, (WILD, WILD))]
    assert scene.pay(SAM, Card.GLAMDRING).rollers == []


def test_the_fire_of_orthanc_unpaid_makes_everybody_roll():
    assert facing(Challenge.FIRE_OF_ORTHANC).decline(FRODO).rollers == [FRODO, SAM, PIPPIN]


def test_the_storm_is_held_with_one_of_each_life_token():
    scene = facing(Challenge.ORCS_STORM_FORWARD, tokens={FRODO: [Token.SUN] * 2, PIPPIN: [Token.RING, Token.HEART]})
    scene.do(FRODO, ac.PledgeToken(Token.SUN)).do(PIPPIN, ac.PledgeToken(Token.RING), ac.PledgeToken(Token.HEART))
    assert (scene.sauron, scene.tokens(FRODO), scene.tokens(PIPPIN)) == (15, [Token.SUN], [])


def test_the_storm_with_a_kind_of_token_missing_moves_sauron_2_without_asking():
    scene = facing(Challenge.ORCS_STORM_FORWARD, tokens={FRODO: [Token.SUN, Token.RING]})
    assert (scene.sauron, scene.asked, len(scene.tokens(FRODO))) == (13, FRODOS_TILE, 2)


def test_orcs_conquer_moves_sauron_2_even_with_travel_complete():
    scene = facing(Challenge.ORCS_CONQUER, markers={TRAVEL: 10})
    assert (scene.sauron, scene.rollers, scene.table.location) == (13, [], Location.SHELOBS_LAIR)


def test_orcs_conquer_with_travel_short_also_makes_the_bearer_roll_twice():
    scene = facing(Challenge.ORCS_CONQUER, markers={TRAVEL: 9}, bearer=PIPPIN, rolls=[Face.ONE_DOT, Face.TWO_DOTS])
    assert (scene.sauron, scene.rollers, scene.positions) == (13, [PIPPIN, PIPPIN], [0, 0, 3])


def test_gollum_is_hired_for_7_shields_and_the_others_draw_2():
    scene = facing(Challenge.GOLLUM, active=SAM, shields={SAM: 4, FRODO: 4})
    scene.do(SAM, ac.PledgeShields(4)).do(FRODO, ac.PledgeShields(3))
    assert (scene.hand(SAM), scene.hand_sizes, scene.shields) == ([Card.GOLLUM], [2, 1, 2], [1, 0, 0])


def test_gollum_unpaid_does_nothing():
    scene = facing(Challenge.GOLLUM, shields={FRODO: 7}).decline(FRODO)
    assert (scene.hand_sizes, scene.shields, scene.sauron, scene.asked) == ([0, 0, 0], [7, 0, 0], 15, FRODOS_TILE)


def test_at_the_faces_of_the_dead_each_pays_a_wild_or_3_shields():
    hands = {FRODO: [Card.WHITE_WILD], SAM: [Card.WHITE_WILD]}
    scene = facing(Challenge.FACES_OF_THE_DEAD, hands=hands, shields={FRODO: 3, SAM: 3, PIPPIN: 4})
    scene.pay(FRODO, Card.WHITE_WILD).decline(SAM, PIPPIN)
    assert (scene.hand_sizes, scene.shields, scene.asked) == ([0, 1, 0], [3, 0, 1], FRODOS_TILE)


def test_at_the_faces_of_the_dead_a_player_short_of_shields_must_pay_the_wild():
    scene = facing(Challenge.FACES_OF_THE_DEAD, active=SAM, hands={SAM: [Card.STING]}, shields={SAM: 2})
    assert scene.options(SAM) == [ac.PledgeCard(Card.STING, (WILD,))]


def test_at_the_faces_of_the_dead_a_player_who_can_pay_neither_is_asked_and_then_out():
    scene = facing(Challenge.FACES_OF_THE_DEAD, active=SAM, hands={SAM: [Card.GIMLI]}, shields={SAM: 2})
    assert scene.choices == [ac.Decline()]
    scene.decline(SAM)
    assert (scene.table.living, scene.shields[SAM], scene.asked[0][0]) == ((FRODO, PIPPIN), 2, PIPPIN)


def test_the_forbidden_pool_paid_by_one_player_lets_everybody_draw_1():
    scene = facing(Challenge.FORBIDDEN_POOL, shields={FRODO: 4, SAM: 6}).do(SAM, ac.PledgeShields(5))
    assert (scene.shields, scene.hand_sizes, scene.sauron) == ([4, 1, 0], [1, 1, 1], 15)


def test_the_forbidden_pool_cannot_be_shared_and_moves_sauron_2():
    assert facing(Challenge.FORBIDDEN_POOL, shields={FRODO: 4, SAM: 4}).sauron == 13


def test_the_nazguls_search_paid_by_the_bearer_heals_him():
    hands = {SAM: [Card.GANDALF, Card.BOAT]}
    scene = facing(Challenge.NAZGUL_SEARCHES, bearer=SAM, deck=[Card.GREY_TRAVEL], hands=hands, positions={SAM: 4})
    assert scene.pay(SAM, Card.GANDALF, Card.BOAT).positions == [0, 3, 0]


def test_the_nazguls_search_unpaid_makes_everybody_roll():
    assert facing(Challenge.NAZGUL_SEARCHES, bearer=SAM).decline(SAM).rollers == [FRODO, SAM, PIPPIN]


def test_facing_shelob_means_suffering_two_rolls():
    scene = facing(Challenge.SHELOB_APPEARS, active=PIPPIN, rolls=[Face.THREE_DOTS, Face.TWO_DOTS])
    scene.do(PIPPIN, ac.Volunteer())
    assert (scene.positions, scene.sauron) == ([0, 0, 5], 15)


def test_not_facing_shelob_moves_sauron_2():
    scene = facing(Challenge.SHELOB_APPEARS).decline(FRODO)
    assert (scene.rollers, scene.sauron) == ([], 13)


def test_shelobs_attack_is_beaten_off_with_7_fight():
    cards = [Card.GIMLI, Card.BOROMIR, Card.ANDURIL, Card.BOW]
    scene = facing(Challenge.SHELOB_ATTACKS, hands={FRODO: cards}).pay(FRODO, *cards)
    assert (scene.sauron, scene.table.location) == (15, Location.MORDOR)


def test_shelobs_attack_unpaid_moves_sauron_3():
    assert facing(Challenge.SHELOB_ATTACKS).decline(FRODO, SAM, PIPPIN).sauron == 12


def test_sam_saves_frodo_sells_each_player_two_cards_or_a_healing():
    scene = facing(Challenge.SAM_SAVES_FRODO, shields={FRODO: 3, SAM: 7}, positions={FRODO: 2, SAM: 2})
    scene.do(FRODO, ac.PledgeShields(3), ac.Heal()).do(SAM, ac.PledgeShields(3), ac.DrawCards())
    assert (scene.positions, scene.hand_sizes, scene.shields) == ([1, 2, 0], [0, 2, 0], [0, 4, 0])
    assert scene.asked == FRODOS_TILE


def test_sam_saves_frodo_unpaid_does_nothing():
    scene = facing(Challenge.SAM_SAVES_FRODO, shields={FRODO: 3}).decline(FRODO)
    assert (scene.shields, scene.hand_sizes, scene.sauron, scene.asked) == ([3, 0, 0], [0, 0, 0], 15, FRODOS_TILE)


def test_eowyn_fells_the_nazgul_and_everybody_draws_1():
    scene = facing(Challenge.NAZGUL_ATTACKS, hands={FRODO: [Card.ARAGORN], SAM: [Card.EOWYN]})
    assert scene.choices == [ac.Decline()]
    scene.decline(FRODO).pay(SAM, Card.EOWYN)
    assert (scene.hand_sizes, scene.table.spent, scene.rollers) == ([2, 1, 1], (Card.EOWYN,), [])


def test_with_eowyn_still_on_the_board_the_nazgul_makes_everybody_roll():
    assert facing(Challenge.NAZGUL_ATTACKS).rollers == [FRODO, SAM, PIPPIN]


def test_the_pelennor_fields_take_a_heart_from_each():
    scene = facing(Challenge.PELENNOR_FIELDS, seats=2, tokens={FRODO: [Token.HEART], SAM: [Token.HEART, Token.SUN]})
    scene.do(FRODO, ac.PledgeToken(Token.HEART)).do(SAM, ac.PledgeToken(Token.HEART))
    assert (scene.tokens(FRODO), scene.tokens(SAM), scene.rollers) == ([], [Token.SUN], [])


def test_at_the_pelennor_fields_even_sam_rolls_and_then_discards_2():
    hands, tokens = {SAM: [Card.GREY_HIDE] * 4}, {FRODO: [Token.HEART]}
    scene = facing(Challenge.PELENNOR_FIELDS, seats=2, hands=hands, tokens=tokens, rolls=[Face.TWO_CARDS])
    scene.do(FRODO, ac.PledgeToken(Token.HEART))
    assert scene.asked == [(SAM, qu.WhatPayment(Challenge.FORCED_DISCARD, Cost(cards=1)))]
    scene.pay(SAM, Card.GREY_HIDE, Card.GREY_HIDE, Card.GREY_HIDE)
    assert (scene.hand_sizes, scene.asked) == ([0, 1], FRODOS_TILE)


def test_the_mouth_of_sauron_takes_a_sun_from_each():
    scene = facing(Challenge.MOUTH_OF_SAURON, seats=2, tokens={FRODO: [Token.SUN], SAM: [Token.HEART, Token.SUN]})
    scene.do(FRODO, ac.PledgeToken(Token.SUN)).do(SAM, ac.PledgeToken(Token.SUN))
    assert (scene.tokens(FRODO), scene.tokens(SAM), scene.rollers) == ([], [Token.HEART], [])


def test_the_mouth_of_sauron_eliminates_who_has_no_sun_and_only_one_card():
    scene = facing(Challenge.MOUTH_OF_SAURON, seats=2, hands={FRODO: [Card.GREY_HIDE] * 2, SAM: [Card.GREY_HIDE]})
    scene.pay(FRODO, Card.GREY_HIDE, Card.GREY_HIDE)
    assert (scene.rollers, scene.table.living, scene.asked) == ([FRODO, SAM], (FRODO,), FRODOS_TILE)


def test_being_surrounded_costs_any_7_cards_yellow_and_double_ones_counting_once():
    hands = {FRODO: [Card.GREY_HIDE] * 5, SAM: [Card.ARAGORN, Card.STAFF]}
    scene = facing(Challenge.SURROUNDED, hands=hands).pay(FRODO, *hands[FRODO]).decline(FRODO).pay(SAM, *hands[SAM])
    assert (scene.sauron, scene.asked) == (15, FRODOS_TILE)


def test_being_surrounded_unpaid_moves_sauron_3():
    assert facing(Challenge.SURROUNDED).decline(FRODO, SAM, PIPPIN).sauron == 12


def test_the_ring_is_mine_loses_the_game_at_the_markers_value():
    scene = facing(Challenge.RING_IS_MINE, markers={TRAVEL: 7, FIGHT: 7}, shields={SAM: 9})
    assert scene.log[-1] == ev.GameEnded(Ending.RING_IS_MINE, score=54, shields=9, marker_value=54)
    assert (scene.game.outcome().name, scene.game.outcome().winners) == ("ring_is_mine", ())
