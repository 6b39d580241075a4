"""A series run on the pure state machines, with a clock that the test moves. Member n is the player `pn`."""

from datetime import datetime
from random import Random

from google.protobuf.json_format import ParseDict

from tablestream.api.store.v1.series_pb2 import SeriesEntry
from tablestream.api.v1 import series_pb2 as pb
from tablestream.api.v1.tournament_pb2 import Entrant
from tablestream.rules.registry import load_title
from tablestream.tournaments.domain import entry, views
from tablestream.tournaments.series.domain import members, openings, plan
from tablestream.tournaments.series.domain.results import Outcome, finishers
from tablestream.tournaments.series.domain.state import SeriesChange, SeriesState
from tests.unit.tournaments.hall import Hall, player, stage


def at(text):
    return int(datetime.fromisoformat(text).timestamp() * 1000)


def event(*numbers, rounds=1):
    """Return a tournament that has started, in which these players all sit at one table."""
    hall = Hall(0, stage("heats", rounds, 5))
    hall.do(entry.seat_members, [(Entrant(), player(number)) for number in numbers])
    hall.numbers = numbers
    hall.start()
    return hall


def play(hall, order=None, absent=()):
    """Play a round in which the players finish in `order`: by default that of their entry."""
    order, numbers = list(order or hall.numbers), hall.numbers
    gone = [numbers.index(number) + 1 for number in absent]
    hall.play_round(lambda entrant: 100 - order.index(numbers[entrant - 1]), leavers=gone)
    return hall


def outcome(hall):
    return Outcome(views.summary(hall.state), finishers(hall.state.competition))


class Office:
    def __init__(self, joined=0, now="2031-03-01T00:00Z", template=None, preset="", **given):
        self.state, self.now, self.chance, self.halls, self.room = SeriesState(), at(now), Random(1), [], 100
        series = {"name": "Club", "template": {"title": "elgrande", **(template or {})}, **given}
        request = ParseDict({"series": series, "preset": preset}, pb.CreateSeriesRequest())
        self.title = load_title(request.series.template.title)
        self.do(plan.create, request, self.title, "s", "org", 10_000)
        self.join(*range(1, joined + 1))

    def do(self, decide, *arguments):
        decide(change := SeriesChange(self.state, self.now, self.chance), *arguments)
        if change.entry.events:
            self.state.apply(SeriesEntry.FromString(change.entry.SerializeToString()))
        return len(change.entry.events)

    def join(self, *numbers):
        for number in numbers:
            self.do(members.join, player(number))

    def edit(self, *fields, **series):
        edit = ParseDict({"series": series, "fields": list(fields)}, pb.DirectSeriesRequest.Edit())
        self.do(plan.edit, edit, self.title, 10_000)

    def situation(self):
        return openings.Situation(len(self.state.openings), [*map(outcome, self.halls)], self.room)

    def start_next(self, **more):
        asked = pb.DirectSeriesRequest.StartNext(number=len(self.state.openings) + 1, **more)
        self.do(openings.start_next, asked, self.situation())

    def next_season(self):
        """Start a league's next season, and return its divisions as players' numbers."""
        self.start_next()
        fields = self.state.openings[-1].opened.fields
        numbers = [[int(self.state.members[each].player_id[1:]) for each in field.member_ids] for field in fields]
        self.halls = [event(*division) for division in numbers]
        return numbers

    def wait_until(self, time):
        """Do what the scheduler would, and return the start times of all openings."""
        self.now = at(time)
        while self.do(openings.follow_schedule, self.situation()):
            pass
        return [opening.opened.start_time for opening in self.state.openings]
