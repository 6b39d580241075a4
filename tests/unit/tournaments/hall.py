"""A tournament run on the pure state machine, with a clock that the test moves and results that it makes up."""

from random import Random

import pytest
from google.protobuf.json_format import ParseDict
from google.protobuf.timestamp_pb2 import Timestamp

from tablestream.api.store.v1.tournaments_pb2 import TournamentEntry
from tablestream.api.v1 import match_pb2, scoring_pb2
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1.tournaments_pb2 import CreateTournamentRequest
from tablestream.infra.errors import Refusal
from tablestream.infra.result_policy import places_by
from tablestream.rules.registry import load_title
from tablestream.tournaments.domain import acts, creation, entry, progress
from tablestream.tournaments.domain.change import Change
from tablestream.tournaments.domain.pairing import seat_round
from tablestream.tournaments.domain.redaction import Redaction
from tablestream.tournaments.domain.standings import standings
from tablestream.tournaments.domain.state import State

START = 2_000_000_000_000


def at(seconds):
    return Timestamp(seconds=START // 1000 + seconds).ToJsonString()


def stage(kind, rounds=1, size=4, **more):
    return {"kind": f"STAGE_KIND_{kind.upper()}", "rounds": rounds, "table_size": size, **more}


def refused(call, *arguments, **more):
    with pytest.raises(Refusal) as raised:
        call(*arguments, **more)
    return raised.value


def player(number):
    return match_pb2.MatchSeat(player_id=f"p{number}")


class Hall:
    """Entrant n is the player `pn`."""

    def __init__(self, entrants, *stages, title="elgrande", preset="", form=None, chance=1, **setup):
        self.state, self.now, self.chance = State(), START, Random(chance)
        self.log, self.errands = [], []
        tournament = {"name": "Cup", "format": {"stages": list(stages), **(form or {})}, **setup}
        request = ParseDict(
            {"tournament": tournament, "preset": preset, "pairing_seed": "s"}, CreateTournamentRequest()
        )
        self.do(creation.create, request, load_title(title), "cup", "org", 10_000)
        for number in range(1, entrants + 1):
            self.sign_up(number)

    def do(self, decide, *arguments, **more):
        change = Change(self.state, self.now, self.chance)
        decide(change, *arguments, **more)
        if change.entry.events:
            self.log.append(change.entry.SerializeToString())
            self.state.apply(TournamentEntry.FromString(self.log[-1]))
        return len(change.entry.events)

    def sign_up(self, number, club="", team=""):
        self.do(entry.sign_up, player(number), club, team)

    def add(self, *entrants):
        self.do(entry.add_roster, entry.check_roster([pb.Entrant(**each) for each in entrants], 10_000), {})

    def act(self, **kind):
        self.act_as("org", kind)

    def act_as(self, organiser_id, act, **more):
        self.do(acts.direct, ParseDict(act, pb.OrganiserAct()), organiser_id, **more)
        self.settle()

    def edit(self, *fields, **values):
        self.act(edit={"tournament": values, "fields": list(fields or values)})

    def claim(self, number, entrant_id):
        return self.do(entry.claim, player(number), self.state.entrant(entrant_id).claim_code)

    def folded(self):
        state = State()
        for data in self.log:
            state.apply(TournamentEntry.FromString(data))
        return state

    def redact(self, player_id):
        """Return how many entries changed."""
        entries = [TournamentEntry.FromString(data) for data in self.log]
        changed = sum(map(Redaction(self.state, player_id).apply, entries))
        self.log = [each.SerializeToString() for each in entries]
        self.state = self.folded()
        return changed

    def start(self):
        self.act(start_round={"round": self.state.round_number + 1})

    def wait(self, seconds):
        self.now += seconds * 1000
        self.settle()

    def settle(self):
        """Do what the conductor would."""
        state = self.state
        while True:
            if self.do(progress.advance):
                continue
            if state.call and state.paused_at is None:
                seated = seat_round(state.call.competition, state.call.stage, state.pairing_seed)
                self.do(progress.store_seating, state.round_number, seated)
            elif state.errands:
                self.errands += [errand for errand, _ in state.errands.values()]
                self.do(progress.record_errands, list(state.errands), [])
            else:
                return

    def tables(self, round_number=None):
        return [list(table.entrants) for table in self.state.round(round_number or self.state.round_number).tables]

    def result(self, number, scores, round_number=None, leavers=(), revision=1, won=True, aborted=False):
        round_number = round_number or self.state.round_number
        table = self.state.table(round_number, number)
        return scoring_pb2.RecordedResult(
            match_id=self.state.match_id(round_number, number, table.replays),
            revision=revision,
            seats=[{"leaver": entrant in leavers} for entrant in table.entrants],
            scores=scores,
            places=places_by([(who in leavers, -score) for who, score in zip(table.entrants, scores, strict=True)]),
            winners=[0] if won else [],
            end_reason=match_pb2.END_REASON_ABORTED if aborted else match_pb2.END_REASON_COMPLETED,
        )

    def deliver(self, *results):
        self.do(progress.record_results, results)
        self.settle()

    def finish_sealed(self, *match_ids):
        self.do(progress.record_finishes, match_ids)
        self.settle()

    def finish_table(self, number, scores, **more):
        self.deliver(self.result(number, scores, **more))

    def play_round(self, score=lambda entrant: 1000 - entrant, leavers=()):
        """By default the lower number always wins."""
        tables = self.state.latest.open_tables()
        self.deliver(*(self.result(t.number, [*map(score, t.entrants)], leavers=leavers) for t in tables))

    def play_out(self):
        while not self.state.over:
            self.play_round()

    def lines(self):
        return {line.side: line for line in standings(self.state.competition)}

    def order(self):
        return list(self.lines())

    def controls(self, kind):
        return [errand for errand in self.errands if errand.control.WhichOneof("kind") == kind]

    def launches(self):
        return [errand for errand in self.errands if errand.HasField("launch")]
