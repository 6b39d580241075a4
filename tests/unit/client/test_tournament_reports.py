"""The command line shows how much of a tournament each entrant missed."""

import pytest

from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1.tournaments_pb2 import GetRoundResponse
from tablestream.cli.tournament.formatting import standing_rows
from tablestream.cli.tournament.reports import _announce, print_round

TOURNAMENT = pb.Tournament(format={"stages": [{}], "tie_breaks": ["TIE_BREAK_POINTS"]})
LINES = [pb.TournamentStanding(missed_share=1 / 3), pb.TournamentStanding(missed_share=0), pb.TournamentStanding()]


def test_the_missed_share_follows_the_released_columns_of_the_standings():
    header, rows = standing_rows(TOURNAMENT, LINES, whole=True)
    assert header[-5:] == ["lot", "status", "missed_share", "penalty_points", "played_in_all"]
    assert [row[-3] for row in rows] == [0.3333, 0, None]


def test_people_are_shown_percentages_once_anybody_has_missed_a_decision():
    header, rows = standing_rows(TOURNAMENT, LINES, whole=False)
    assert (header[-1], [row[-1] for row in rows]) == ("missed", ["33.3%", "0%", None])
    assert "missed" not in standing_rows(TOURNAMENT, LINES[1:], whole=False)[0]


def test_a_round_shows_each_players_missed_share(capsys):
    ana = {"name": "Ana", "score": 90, "place": 2, "forfeited": True, "missed_share": 0.4}
    print_round(GetRoundResponse(tables=[{"seats": [ana, {"name": "Bot", "score": 70, "place": 1, "points": 5}]}]))
    assert capsys.readouterr().out.splitlines()[2:] == [
        "    1. Ana  score  90  place 2  points 0  missed 40%  forfeited",
        "    2. Bot  score  70  place 1  points 5",
    ]


@pytest.mark.parametrize(("points", "byes", "named"), [(13, 0, True), (0, 0, False), (9, 1, False)])
def test_only_points_earned_by_playing_make_a_winner(capsys, points, byes, named):
    line = pb.TournamentStanding(rank=1, name="Ana", played=1, points=points, byes=byes)
    _announce(pb.Tournament(status=pb.TOURNAMENT_STATUS_FINISHED), [line])
    assert (capsys.readouterr().out == "Winner: Ana\n") == named
