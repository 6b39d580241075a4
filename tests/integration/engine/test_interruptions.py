"""Playing at any time, in Lord of the Rings: one seat's interruption voids no answer that is still legal."""

from random import Random

from tablestream.api.v1.match_pb2 import MatchInfo
from tablestream.engine.domain.decisions import offers
from tablestream.engine.exports.offline import OfflineMatch
from tablestream.rules.codec import snake_case
from tablestream.rules.registry import load_title
from tests.support.matches import EngineClient, player
from tests.support.stack import refusal

TITLE = load_title("lotr")


def options(listing):
    return [snake_case(type(action).__name__) for action in listing.decision.options] if listing else []


async def forked_where(stack, found):
    """Return a live match at the first position of random play for which `found(offers)` gives something, and that."""
    await stack.start("lotr")
    for number in range(500):
        rng, position = Random(number), None
        info = MatchInfo(id="origin", seats=[{"player_id": player(seat)} for seat in range(3)])
        origin = OfflineMatch(TITLE, info, bytes([number % 256]) * 32, 0)
        while origin.state.result is None:
            if position is None and (what := found(offers(origin.state))):
                position = origin.state.version, what
            decision = origin.state.game.required()[0]
            origin.play([(decision.seat, rng.choice(decision.options))])
        if position:
            fork = {"export": origin.export().SerializeToString(), "version": position[0], "keep_seed": True}
            return await EngineClient(stack, "lotr").create(3, fork=fork, clock={"allowance": "600s"}), position[1]
    raise AssertionError("Random play never got there.")


def index(decision, label_id):
    return [option.label_id for option in decision.options].index(label_id)


async def test_an_answer_sent_before_an_interruption_counts_after_it_and_the_clock_stands_still_meanwhile(stack):
    def miruvor_during_anothers_tile(offered):
        active = [seat for seat, offer in enumerate(offered) if options(offer.required) == ["turn_up_tile"]]
        for holder, offer in enumerate(offered):
            for n, action in enumerate(offer.optional.decision.options if offer.optional and active else ()):
                if getattr(action, "beneficiary", None) == holder != active[0] and action.card.name == "MIRUVOR":
                    return active[0], holder, n
        return None

    match, (active, holder, miruvor) = await forked_where(stack, miruvor_during_anothers_tile)
    before = await match.get(active)

    await match.act(holder, (await match.get(holder)).decisions[0], miruvor)
    away = await match.get(holder)
    assert (await refusal(match.act(active, before.decisions[0]))).reason == "STALE_DECISION"
    await match.act(holder, away.decisions[0])

    back = await match.get(active)
    stood_still = back.time.ToMilliseconds() - away.time.ToMilliseconds()
    assert back.awaited[0].deadline.ToMilliseconds() == before.awaited[0].deadline.ToMilliseconds() + stood_still
    assert await match.act(active, before.decisions[0]) == 4


async def test_a_card_chosen_just_before_a_window_opened_is_played_in_it(stack):
    def gandalf_could_be_called_before_a_tile(offered):
        active = [seat for seat, offer in enumerate(offered) if options(offer.required) == ["turn_up_tile"]]
        callers = [seat for seat, offer in enumerate(offered) if "call_gandalf" in options(offer.optional)]
        return active and callers and (active[0], callers[0])

    match, (active, caller) = await forked_where(stack, gandalf_could_be_called_before_a_tile)
    await match.control(caller, "preferences", {"asking": "ASKING_ALWAYS"})
    any_time = (await match.get(caller)).decisions[-1]
    await match.act(active, (await match.get(active)).decisions[0])
    assert caller in [awaited.seat for awaited in (await match.get()).awaited if awaited.window]

    await match.act(caller, any_time, index(any_time, "call_gandalf"))

    assert (await match.get()).events[0].gandalf_called.seat == caller


async def test_an_optional_decision_that_was_answered_in_a_window_cant_be_answered_again(stack):
    def gandalf_and_a_card_before_a_tile(offered):
        active = [seat for seat, offer in enumerate(offered) if options(offer.required) == ["turn_up_tile"]]
        kinds = [set(options(offer.optional)) for offer in offered]
        callers = [seat for seat, held in enumerate(kinds) if "call_gandalf" in held and len(held) > 1]
        return active and callers and (active[0], callers[0])

    match, (active, caller) = await forked_where(stack, gandalf_and_a_card_before_a_tile)
    await match.control(caller, "preferences", {"asking": "ASKING_ALWAYS"})
    any_time = (await match.get(caller)).decisions[-1]
    await match.act(active, (await match.get(active)).decisions[0])
    await match.act(caller, any_time, index(any_time, "call_gandalf"))

    for again in range(len(any_time.options)):
        assert (await refusal(match.act(caller, any_time, again))).reason == "STALE_DECISION"
