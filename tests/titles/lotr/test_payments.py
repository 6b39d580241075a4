"""Pledging, alone and as a group."""

from tablestream.rules import Asking
from tablestream.titles.lotr import actions as ac
from tablestream.titles.lotr import events as ev
from tablestream.titles.lotr import questions as qu
from tablestream.titles.lotr.costs import Cost
from tablestream.titles.lotr.pieces import Card, Challenge, Face, GandalfCard, Tile, Token
from tests.titles.lotr.scene import FIGHT, FRIEND, FRODO, HIDE, PIPPIN, SAM, TRAVEL, WILD, Scene, facing


def test_equal_cards_are_one_option_and_useless_ones_none():
    scene = facing(Challenge.ORCS_ATTACK, active=SAM, hands={SAM: [Card.GREY_FIGHT] * 5 + [Card.GREY_HIDE, Card.BELT]})
    assert scene.choices == [ac.Decline(), ac.PledgeCard(Card.GREY_FIGHT, (FIGHT,))]


def test_pledges_are_locked_and_go_back_if_the_group_falls_short():
    hands, tokens = {FRODO: [Card.ELESSAR]}, {FRODO: [Token.SUN]}
    scene = Scene(tiles=[Tile.SUNDIAL_ITEMS], hands=hands, tokens=tokens, shields={SAM: 1}, positions={SAM: 1})
    scene.turn_up().pay(FRODO, Card.ELESSAR).do(FRODO, ac.PledgeToken(Token.SUN))
    assert scene.options(FRODO, (ac.PlayYellowCard, ac.DiscardCard)) == []
    scene.decline(SAM, SAM)
    assert (scene.hand(FRODO), scene.tokens(FRODO), scene.table.events_passed) == ([Card.ELESSAR], [Token.SUN], 1)


def test_pledged_shields_cannot_call_gandalf():
    scene = facing(Challenge.GOLLUM, shields={FRODO: 6, SAM: 4}).do(FRODO, ac.PledgeShields(3))
    assert scene.options(FRODO, ac.CallGandalf) == []


def test_a_seat_is_offered_no_fewer_shields_than_the_rest_need():
    scene = facing(Challenge.GOLLUM, shields={FRODO: 6, SAM: 2})
    assert scene.choices == [ac.Decline(), ac.PledgeShields(5), ac.PledgeShields(6)]


def test_the_last_seat_is_offered_nothing_unless_it_can_finish():
    scene = facing(Challenge.ORCS_ATTACK, hands={PIPPIN: [Card.GIMLI, Card.BOROMIR]}).decline(FRODO, SAM)
    assert (scene.asked[0][0], scene.choices) == (PIPPIN, [ac.Decline()])


def four_of_five(**position):
    hands = {FRODO: [Card.GIMLI, Card.BOROMIR, Card.STING], SAM: [Card.BOAT], PIPPIN: [Card.PIPE]}
    scene = facing(Challenge.ORCS_ATTACK, hands=hands, **position)
    return scene.pay(FRODO, Card.GIMLI, Card.BOROMIR).decline(FRODO, SAM, PIPPIN)


def test_a_group_that_falls_short_goes_round_once_more_with_its_pledges_locked():
    scene = four_of_five()
    assert scene.asked == [(FRODO, qu.WhatPayment(Challenge.ORCS_ATTACK, Cost((FIGHT,)), second_round=True))]
    assert scene.hand(FRODO) == [Card.STING]
    assert (scene.pay(FRODO, Card.STING).sauron, scene.hand(FRODO), scene.table.pledges) == (15, [], ())


def test_there_is_no_third_round():
    scene = four_of_five().decline(FRODO, SAM, PIPPIN)
    assert (scene.sauron, scene.hand_sizes[FRODO]) == (13, 3)


def test_there_is_no_second_round_with_nothing_pledged_or_under_version_1():
    assert facing(Challenge.ORCS_ATTACK, hands={FRODO: [Card.GIMLI]}).decline(FRODO, SAM, PIPPIN).sauron == 13
    assert four_of_five(rules_version=1).sauron == 13


def test_the_last_seat_may_begin_what_the_second_round_can_finish():
    hands = {FRODO: [Card.STING], PIPPIN: [Card.GIMLI, Card.BOROMIR]}
    scene, old = (facing(Challenge.ORCS_ATTACK, hands=hands, rules_version=version) for version in (2, 1))
    assert old.decline(FRODO, SAM).choices == [ac.Decline()]
    scene.decline(FRODO, SAM).pay(PIPPIN, Card.GIMLI, Card.BOROMIR).decline(PIPPIN)
    assert scene.pay(FRODO, Card.STING).happened(ev.ChallengeSettled)[0].met


def test_shields_that_were_held_back_count_until_the_second_round_has_passed_them():
    scene = facing(Challenge.GOLLUM, shields={FRODO: 4, SAM: 4}).decline(FRODO)
    assert scene.choices == [ac.Decline(), ac.PledgeShields(3), ac.PledgeShields(4)]
    scene.do(SAM, ac.PledgeShields(3)).decline(SAM)
    assert scene.choices == [ac.Decline(), ac.PledgeShields(3), ac.PledgeShields(4)]
    assert (scene.decline(FRODO).shields, scene.asked) == ([4, 4, 0], [(FRODO, qu.NextTile())])


def test_the_second_round_skips_an_empty_hand_unless_its_owner_could_call_gandalf():
    def second_round(shields):
        scene = facing(Challenge.ORCS_ATTACK, hands={FRODO: [Card.GIMLI], PIPPIN: [Card.PIPE]}, shields=shields)
        return scene.pay(FRODO, Card.GIMLI).decline(FRODO, SAM, PIPPIN).asked[0][0]

    assert (second_round({}), second_round({SAM: 5})) == (PIPPIN, SAM)


def test_guidance_counts_as_a_pledge_for_the_second_round():
    scene = facing(Challenge.SHELOB_ATTACKS, hands={FRODO: [Card.BOW]}, shields={SAM: 5})
    scene.call_gandalf(SAM, GandalfCard.GUIDANCE).decline(FRODO, SAM, PIPPIN)
    assert scene.asked == [(FRODO, qu.WhatPayment(Challenge.SHELOB_ATTACKS, Cost((FIGHT,) * 5), second_round=True))]


def test_a_double_card_gives_no_change():
    scene = facing(Challenge.WATCHER_IN_THE_WATER, hands={FRODO: [Card.LEGOLAS]}).pay(FRODO, Card.LEGOLAS)
    assert scene.asked == [(SAM, qu.WhatPayment(Challenge.WATCHER_IN_THE_WATER, Cost((HIDE,))))]


def test_a_double_wild_pays_two_different_symbols():
    scene = facing(Challenge.WORMTONGUE, hands={FRODO: [Card.ARAGORN]})
    assert scene.choices == [ac.Decline(), ac.PledgeCard(Card.ARAGORN, (FIGHT, FRIEND))]


def test_a_wild_is_not_offered_for_the_symbol_that_would_leave_the_other_unpayable():
    scene = facing(Challenge.WORMTONGUE, hands={FRODO: [Card.STING, Card.GREY_FIGHT]})
    assert scene.choices[1:] == [ac.PledgeCard(Card.GREY_FIGHT, (FIGHT,)), ac.PledgeCard(Card.STING, (FRIEND,))]


def test_a_wild_pays_a_demand_for_wild_first():
    scene = facing(Challenge.SPEAK_FRIEND, hands={FRODO: [Card.STING], SAM: [Card.PIPE]})
    assert scene.choices == [ac.Decline(), ac.PledgeCard(Card.STING, (WILD,))]


def test_one_player_who_backs_out_leaves_the_whole_cost_to_the_next():
    scene = facing(Challenge.WORMTONGUE, hands={FRODO: [Card.GREY_FRIEND, Card.GREY_FIGHT]})
    scene.pay(FRODO, Card.GREY_FRIEND).decline(FRODO)
    assert scene.hand_sizes[FRODO] == 2
    assert scene.asked == [(SAM, qu.WhatPayment(Challenge.WORMTONGUE, Cost((FIGHT, FRIEND))))]


def test_discarding_in_mid_payment_leaves_a_way_out():
    scene = facing(Challenge.WORMTONGUE, hands={FRODO: [Card.GREY_FRIEND, Card.GREY_FIGHT]})
    scene.pay(FRODO, Card.GREY_FRIEND).do(FRODO, ac.DiscardCard(Card.GREY_FIGHT))
    assert scene.choices == [ac.Decline()]
    assert scene.decline(FRODO).hand(FRODO) == [Card.GREY_FRIEND]


def owing_two_cards(hands, **position):
    position |= {"active": PIPPIN, "markers": {FIGHT: 6}, "rolls": [Face.TWO_CARDS]}
    return Scene(tiles=[Tile.FIGHT], hands=hands, **position).turn_up()


def test_a_seat_cannot_throw_away_the_cards_that_it_must_pay():
    assert owing_two_cards({PIPPIN: [Card.BOW, Card.BOAT]}).options(PIPPIN, ac.DiscardCard) == []
    assert len(owing_two_cards({PIPPIN: [Card.BOW, Card.BOAT, Card.PIPE]}).options(PIPPIN, ac.DiscardCard)) == 3


def test_giving_away_a_card_that_is_owed_ends_in_elimination_and_not_in_a_stall():
    scene = owing_two_cards({PIPPIN: [Card.BOW, Card.BOAT], SAM: [Card.MIRUVOR]}).pay(PIPPIN, Card.BOW)
    scene.do(SAM, ac.PlayYellowCard(Card.MIRUVOR, PIPPIN)).do(PIPPIN, ac.GiveCard(Card.BOAT, SAM))
    assert (scene.table.living, scene.table.pledges, scene.asked) == ((FRODO, SAM), (), [(FRODO, qu.NextTile())])


def test_a_rescue_is_offered_before_elimination_for_an_unpayable_cost():
    scene = owing_two_cards({SAM: [Card.LEMBAS]}, asking=Asking.BEFORE_HARM)
    scene.do(SAM, ac.CarryOn(), ac.CarryOn())
    assert scene.asked == [(SAM, qu.BeforeElimination(PIPPIN, Cost(cards=2)))]
    scene.do(SAM, ac.PlayYellowCard(Card.LEMBAS, PIPPIN)).time_out().time_out()
    assert (scene.hand_sizes[PIPPIN], scene.asked) == (4, [(PIPPIN, qu.FirstCard())])


def test_a_rescue_that_everybody_lets_pass_ends_in_elimination():
    scene = owing_two_cards({SAM: [Card.LEMBAS]}, asking=Asking.BEFORE_HARM).carry_on()
    assert scene.table.living == (FRODO, SAM)


def test_a_wild_passed_in_a_rescue_must_be_paid_to_the_dead():
    hands = {PIPPIN: [Card.MIRUVOR, Card.STING]}
    scene = facing(Challenge.FACES_OF_THE_DEAD, active=SAM, hands=hands, asking=Asking.BEFORE_HARM)
    scene.carry_on().decline(SAM).do(PIPPIN, ac.PlayYellowCard(Card.MIRUVOR, PIPPIN), ac.GiveCard(Card.STING, SAM))
    assert (scene.asked[0][0], scene.choices) == (SAM, [ac.PledgeCard(Card.STING, (WILD,))])


def test_whoever_pays_with_gollums_symbols_rolls_once_the_payment_has_succeeded():
    hands = {FRODO: [Card.GOLLUM], SAM: [Card.GIMLI, Card.BOROMIR]}
    paid, failed = (facing(Challenge.SHELOB_ATTACKS, hands=hands).pay(FRODO, Card.GOLLUM) for _ in range(2))
    assert paid.decline(FRODO).pay(SAM, Card.GIMLI, Card.BOROMIR).rollers == [FRODO]
    assert failed.decline(FRODO, SAM, PIPPIN).rollers == []


def test_gollum_as_a_plain_card_causes_no_roll():
    scene = owing_two_cards({PIPPIN: [Card.GOLLUM, Card.BOW]}).pay(PIPPIN, Card.GOLLUM, Card.BOW)
    assert scene.rollers == [PIPPIN]


def test_an_event_that_cannot_turn_up_a_card_fails():
    scene = Scene(tiles=[Tile.SUNDIAL], events_passed=2, markers={HIDE: 7, TRAVEL: 7})
    scene.game.apply(ev.CardsDrawn(SAM, 60, scene.table.deck))
    scene.turn_up()
    assert scene.happened(ev.ChallengeSettled)[0] == ev.ChallengeSettled(Challenge.STONE_IN_THE_WELL, False, None)
    assert scene.sauron == 14
