"""Co-organisers, announcements, calls and penalties, and what a deletion leaves of them."""

from itertools import chain

from tablestream.api.store.v1.tournaments_pb2 import TournamentEntry
from tablestream.api.v1 import players_pb2
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1.match_pb2 import MatchSeat
from tablestream.tournaments.domain import app_events, entry, organisers, views
from tests.unit.tournaments.hall import Hall, refused, stage


def add(hall, account_id, role=players_pb2.ACCOUNT_ROLE_PLAYER, **more):
    account = players_pb2.Account(id=account_id, display_name=f"Name of {account_id}", role=role)
    hall.act_as(more.pop("by", "org"), {"add_organiser": {"account_id": account_id}}, account=account, **more)


def told(hall):
    events = TournamentEntry.FromString(hall.log[-1]).events
    steps = chain.from_iterable(app_events.app_events(hall.state, event) for event in events)
    return [(event.type, event.player_id, event.text) for event in chain.from_iterable(steps)]


def test_only_the_creator_or_an_operator_chooses_co_organisers():
    hall = Hall(0, stage("swiss"))
    add(hall, "a")
    add(hall, "b", by="op", operator=True)
    assert [each.id for each in views.summary(hall.state).organisers] == ["org", "a", "b"]
    assert refused(add, hall, "c", by="a").reason == "NOT_THE_ORGANISER"
    assert refused(hall.act_as, "a", {"remove_organiser": {"account_id": "b"}}).reason == "NOT_THE_ORGANISER"
    assert "creator" in str(refused(hall.act, remove_organiser={"account_id": "org"}))
    assert "organiser or a player" in str(refused(add, hall, "app", players_pb2.ACCOUNT_ROLE_APP))
    for number in range(organisers.MAX_CO_ORGANISERS - 2):
        add(hall, f"x{number}")
    assert refused(add, hall, "c").reason == "TOO_MANY_CHANGES"


def test_who_steps_down_cannot_be_added_again_but_by_an_operator():
    hall = Hall(0, stage("swiss"))
    add(hall, "a")
    hall.act(cancel={})
    hall.act_as("a", {"remove_organiser": {"account_id": "a"}})
    assert "stepped down" in str(refused(add, hall, "a"))
    add(hall, "a", by="op", operator=True)
    assert "a" in hall.state.organisers


def test_apps_hear_of_announcements_and_pauses_for_their_users_who_are_in(monkeypatch):
    hall = Hall(1, stage("swiss"))
    for name in "uvw":
        hall.do(entry.sign_up, MatchSeat(player_id=name, app_id="app"), "", "")
    hall.act(withdraw={"entrant_id": 4})
    for act, kind, text in [
        ({"announce": {"text": " Lunch\nat one "}}, "announcement", "Lunch\nat one"),
        ({"pause": {}, "reason": "Fire"}, "paused", "Fire"),
        ({"pause": {}, "reason": "A drill"}, "paused", "A drill"),
        ({"resume": {}, "reason": "Over"}, "resumed", ""),
    ]:
        hall.act(**act)
        assert told(hall) == [(f"tournament.{kind}", name, text) for name in "uv"]
        assert views.summary(hall.state).pause_reason == text * (kind == "paused")
    monkeypatch.setattr(app_events, "_TEXT_BYTES", 20)
    hall.act(announce={"text": "é" * 6})
    assert [text for *_, text in told(hall)] == ["ééé…"] * 2
    assert views.summary(hall.state).announcement.announce.text == "é" * 6


def test_announcements_are_limited_in_length_and_rate():
    hall = Hall(0, stage("swiss"))
    for text, said in [(" \n", "empty"), ("a" * 1001, "1000")]:
        assert said in str(refused(hall.act, announce={"text": text}))
    for _ in range(organisers.MAX_ANNOUNCEMENTS_A_MINUTE):
        hall.act(announce={"text": "Hello"})
    assert refused(hall.act, announce={"text": "Hello"}).reason == "ANNOUNCING_TOO_FAST"
    hall.wait(60)
    hall.act(announce={"text": "Hello"})


def test_an_entrant_has_one_open_call_whose_text_is_not_public():
    hall = Hall(4, stage("swiss"))
    hall.start()
    assert [hall.do(organisers.call, "p2", text) for text in ("Cheating", "Again")] == [1, 0]
    (call,) = hall.state.open_calls.values()
    assert (call.id, call.entrant_id, call.round, call.table, call.text) == (1, 2, 1, 1, "Cheating")
    assert refused(hall.do, organisers.call, "p1", "", "another").metadata["field"] == "match_id"
    assert refused(hall.act, answer_call={"call_id": 2}).reason == "CALL_NOT_FOUND"
    for call_id in range(1, organisers.MAX_CALLS + 1):
        hall.do(organisers.call, "p2", "")
        hall.act(answer_call={"call_id": 1})
        assert views.summary(hall.state).open_call_count == (call_id > 1)
        hall.act(answer_call={"call_id": call_id})
    assert refused(hall.do, organisers.call, "p2", "").reason == "TOO_MANY_CHANGES"
    assert "Cheating" not in str([views.summary(hall.state), hall.state.acts])


def test_penalty_points_come_off_and_no_more_can_be_given_back():
    hall = Hall(4, stage("swiss"))
    hall.start()
    hall.play_round()
    hall.act(penalise={"entrant_id": 1, "points": 6})
    hall.act(penalise={"entrant_id": 1, "points": -1})
    assert hall.order()[:2] == [2, 1]
    for points in (-5.5, 0, "NaN", "Infinity"):
        assert (
            refused(hall.act, penalise={"entrant_id": 1, "points": points}).metadata["field"] == "act.penalise.points"
        )


def test_only_organisers_see_who_is_kept_apart():
    hall = Hall(8, stage("swiss"))
    for _ in range(2):
        hall.act(keep_apart={"entrant_ids": [5, 2]})
    assert [act.keep_apart for act in hall.state.acts] == [pb.OrganiserAct.KeepApart()]
    shown = [views.entrant_now(hall.state, hall.state.entrant(2), for_organiser=each) for each in (False, True)]
    assert [each.kept_apart_ids for each in shown] == [[], [5]]
    assert "two entrants" in str(refused(hall.act, keep_apart={"entrant_ids": [5, 5]}))
    hall.act(keep_apart={"entrant_ids": [2, 5], "lifted": True})
    assert hall.state.competition.apart == {}


def test_a_deletion_reaches_every_name_and_word_of_a_player():
    hall = Hall(0, stage("duplicate", size=2), title="lotr", description="Welcome")
    hall.sign_up(1, club="Secret club", team="Secret team")
    hall.sign_up(2, team="secret team")
    hall.add({"name": "Secret name"})
    hall.do(organisers.call, "p1", "Secret call")
    hall.act(edit_entrant={"entrant_id": 1, "name": "Secret alias", "club": "Secret guild"}, reason="Secret reason")
    hall.claim(1, 3)
    add(hall, "p1")
    edit = {"tournament": {"name": "Secret cup", "description": "Secret"}, "fields": ["name", "description"]}
    for act in ({"announce": {"text": "Secret"}}, {"pause": {}, "reason": "Secret"}, {"edit": edit}):
        hall.act_as("p1", act, name="Secret")
    assert hall.redact("p1")
    assert [data for data in hall.log if b"secret" in data.lower() or b"Name of" in data] == []
    shown = views.summary(hall.state)
    assert (shown.name, shown.description, shown.paused) == ("Cup", "Welcome", True)
    assert (hall.state.entrant(3).name, hall.state.entrant(2).team) == ("Deleted player", "Team 3")


def test_deleting_a_places_former_holder_takes_their_words_and_leaves_the_place():
    hall = Hall(0, stage("swiss"))
    hall.add({"name": "Ann", "club": "Cork"})
    hall.claim(1, 1)
    hall.do(organisers.call, "p1", "My phone is dying")
    hall.act(reissue_code={"entrant_id": 1})
    hall.claim(2, 1)
    hall.redact("p1")
    ann = hall.state.entrant_of("p2")
    assert (ann.name, ann.club, hall.state.open_calls[1].text) == ("Ann", "Cork", "")
