"""A release's replica serves the tournaments that it can read rightly, and refuses the others."""

from tablestream.tournaments.storage import lists
from tests.compatibility.test_mixed_replicas import TITLE, released
from tests.integration.matchmaking.club import Club
from tests.support.release import RELEASES
from tests.support.stack import eventually, refusal


async def test_the_first_release_passes_announcements_by_and_refuses_edits(stack):
    club, old = Club(stack), await released(stack, RELEASES[0], "matchmaking")
    before = club.operator.via(old)
    cup = {"tournament_id": (await before.CreateTournament(tournament={"name": "Cup", "title": TITLE})).tournament.id}
    ann = await club.anybody.via(old).RegisterPlayer(display_name="Ann")
    await before.AddEntrants(**cup, entrants=[{"name": "Ann", "player_id": ann.player.id}])

    today, store = club.operator.via(await stack.replica("matchmaking")), await club.store()
    assert await eventually(lambda: lists.entered(store, ann.player.id)) == [cup["tournament_id"]]
    assert len((await today.ListTournaments(organised=True)).tournaments) == 1

    await today.DirectTournament(**cup, act={"announce": {"text": "Hello"}})
    assert (await before.GetTournament(**cup)).tournament.entrant_count == 1
    await today.DirectTournament(**cup, act={"edit": {"tournament": {"max_entrants": 2}, "fields": ["max_entrants"]}})
    closed = {"name": "Closed", "title": TITLE, "entry_requirements": {"approval_required": True}}
    for tournament_id in (cup["tournament_id"], (await today.CreateTournament(tournament=closed)).tournament.id):
        assert (await refusal(before.GetTournament(tournament_id=tournament_id))).reason == "FORMAT_TOO_NEW"
