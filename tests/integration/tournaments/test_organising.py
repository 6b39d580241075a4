import asyncio

import pytest
from google.protobuf.timestamp_pb2 import Timestamp

from tablestream.infra.redis.subscriber import Subscriber
from tablestream.tournaments import service
from tablestream.tournaments.storage import keys, lists
from tablestream.tournaments.transport import queries
from tests.integration.matchmaking.club import TITLE, Club
from tests.integration.personal_data.traces import in_redis
from tests.support.stack import refusal


@pytest.fixture
def club(stack):
    stack.settings |= {"app_relay_seconds": 0.02}
    return Club(stack)


async def create(organiser, **more):
    form = {"stages": [{"kind": "STAGE_KIND_SWISS", "rounds": 2, "table_size": 2}], "options": {"rounds": "1"}}
    made = await organiser.CreateTournament(tournament={"name": "Cup", "title": TITLE, "format": form, **more})
    return {"tournament_id": made.tournament.id}


async def organised(visitor, **more):
    return [each.id for each in (await visitor.ListTournaments(organised=True, **more)).tournaments]


async def test_a_player_co_organises_one_tournament_until_they_are_deleted(club, monkeypatch):
    await club.open("scoring")
    owner, helper = await club.account("ORGANISER", "Games Club"), await club.player("Quixotic")
    cup, other = await create(owner), await create(owner)
    await owner.DirectTournament(**cup, act={"add_organiser": {"account_id": helper.id}})
    assert (await refusal(helper.DirectTournament(**other, act={"pause": {}}))).reason == "NOT_THE_ORGANISER"
    assert await organised(helper) == await organised(helper, title=TITLE, active_only=True) == [cup["tournament_id"]]
    assert (await refusal(organised(club.anybody))).metadata == {"field": "organised"}
    monkeypatch.setattr(queries, "_PAGE_BYTES", 1)
    short = await owner.ListTournaments(organised=True)
    assert len({short.tournaments[0].id, *await organised(owner, page_token=short.next_page_token)}) == 2

    await helper.AddEntrants(**cup, entrants=[{"name": "Ann"}])
    await helper.EnterTournament(**cup)
    await helper.CallOrganiser(**cup, text="Callword")
    shown = (await helper.DirectTournament(**cup, act={"announce": {"text": "Zanzibar"}})).tournament
    assert ([each.name for each in shown.organisers], shown.open_call_count) == (["Games Club", "Quixotic"], 1)
    record = (await club.anybody.ListOrganiserActs(**cup)).acts
    assert [act.organiser_name for act in record] == ["Games Club", "Quixotic", "Quixotic"]

    data = (await helper.ExportPlayerData()).tournaments
    assert (data.calls[0].call.text, data.organised[0].acts[-1].announce.text) == ("Callword", "Zanzibar")
    words = ["Quixotic", "Zanzibar", "Callword"]
    assert await in_redis(club.stack, words) == words
    await helper.DeletePlayer(player_id=helper.id)
    assert await in_redis(club.stack, words) == []
    shown = (await club.anybody.GetTournament(**cup)).tournament
    assert (len(shown.organisers), shown.open_call_count, shown.HasField("announcement")) == (1, 0, False)


async def test_entry_is_mended_and_a_postponed_round_starts_by_itself(club):
    await club.open("scoring")
    owner, app = await club.account("ORGANISER"), await club.account("APP")
    ann, bob = await club.player("Ann"), await club.user(app, "bob")
    cup = await create(owner, entry_requirements={"min_rated_matches": 1})
    assert "you have played 0" in str(await refusal(ann.EnterTournament(**cup)))

    async def edit(**values):
        await owner.DirectTournament(**cup, act={"edit": {"tournament": values, "fields": list(values)}})

    async def names():
        return [(each.id, each.name) for each in (await club.anybody.ListEntrants(**cup)).entrants]

    await edit(entry_requirements={"max_rating": 0, "approval_required": True})
    for player in (ann, bob):
        await player.EnterTournament(**cup)
    await owner.DirectTournament(**cup, act={"approve": {"entrant_id": 2}})
    await owner.AddEntrants(**cup, entrants=[{"name": "Ann"}])
    assert await names() == [(1, "Ann (#1)"), (2, "bob"), (3, "Ann (#3)")]
    place = (await owner.DirectTournament(**cup, act={"reissue_code": {"entrant_id": 3}})).entrant
    await ann.EnterTournament(**cup, claim_code=place.claim_code)
    await owner.DirectTournament(**cup, act={"edit_entrant": {"entrant_id": 2, "name": "Robert"}})
    assert await names() == [(2, "Robert"), (3, "Ann")]

    now = (await club.anybody.GetTournament(**cup)).tournament.create_time.seconds
    await edit(round_start_times=[Timestamp(seconds=now + 5 * 365 * 86_400)])
    await owner.DirectTournament(**cup, act={"announce": {"text": "We start sooner"}})
    (event,) = await app.told("tournament.announcement")
    assert (event.player_id, event.text) == (bob.id, "We start sooner")
    await edit(round_start_times=[Timestamp(seconds=now + 1)])
    await app.told("match.started")


async def test_players_and_organisers_lists_follow_the_logs_and_changes_are_published(club):
    await club.stack.start("matchmaking")
    owner, ann, store = await club.account("ORGANISER"), await club.player(), await club.store()
    over, cup = await create(owner), await create(owner)
    await ann.EnterTournament(**over)
    await owner.DirectTournament(**over, act={"cancel": {}})
    heard, subscriber = asyncio.Queue(), Subscriber(store)
    subscriber.subscribe(keys.news(store), heard.put_nowait, lambda: None)
    try:
        await subscriber.settled(keys.news(store))
        await ann.EnterTournament(**cup)
        assert await asyncio.wait_for(heard.get(), 30) == f"{cup['tournament_id']} {ann.id}".encode()
    finally:
        await subscriber.close()
    assert await lists.entered(store, ann.id) == await organised(owner, active_only=True) == [cup["tournament_id"]]
    assert len(await organised(owner)) == 2

    rows = await store.redis.zrange(keys.lists(store), 0, -1)
    await service.rebuild(store)
    assert await store.redis.zrange(keys.lists(store), 0, -1) == rows
