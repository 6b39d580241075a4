"""Records a backup that every later release must open, with what it holds. It never replaces what is there."""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any, TypeVar

from google.protobuf.json_format import MessageToDict

from tablestream.api.v1 import players_pb2, scoring_pb2, tables_pb2, tournaments_pb2
from tablestream.cli.local_stack import local_stack
from tablestream.client import ApiError, Client
from tablestream.rules.registry import all_titles
from tablestream.runtime.operator import operator_token

FOLDER = Path(__file__).resolve().parent.parent / "tests" / "fixtures" / "backups"
CLOCK = {"allowance": {"seconds": 600}, "bank": {"seconds": 600}}
MOVES_BEFORE_THE_BACKUP = 60

T = TypeVar("T")


def once(read: Callable[[], T]) -> T:
    """Return the first true answer, waiting while the server doesn't have it yet."""
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        try:
            if answer := read():
                return answer
        except ApiError as error:
            if error.code.name != "NOT_FOUND":
                raise
        time.sleep(0.1)
    sys.exit("The server didn't get there.")


class Club:
    """Three players, and all that they have done."""

    def __init__(self, operator: Client) -> None:
        self.operator = operator
        self.rng = Random(1)
        self.players: dict[str, Client] = {}
        self.held: dict[str, Any] = {"players": [], "tables": [], "matches": []}
        for name in ("North", "Süd", "東"):
            client = operator.with_token("")
            player = client.register(name)
            self.players[player.id] = client
            self.held["players"].append({"id": player.id, "name": name, "credential": client.credential})

    def table(self, title: str, guests: int) -> Any:
        host, *others = self.players.values()
        table = host.matchmaking.CreateTable(
            tables_pb2.CreateTableRequest(title=title, seat_count=3, clock=CLOCK)
        ).table
        for guest in others[:guests]:
            table = guest.matchmaking.JoinTable(tables_pb2.JoinTableRequest(table_id=table.id)).table
        self.held["tables"].append({"id": table.id, "players": [seat.player_id for seat in table.seats]})
        return table

    def play(self, title: str, match_id: str, moves: int = sys.maxsize) -> None:
        snapshot = once(self.operator.match(title, match_id).get)
        seats = [self.players[seat.player_id].match(title, match_id) for seat in snapshot.match.seats]
        update = snapshot.update
        while not update.HasField("result") and update.version <= moves:
            match = seats[update.awaited[0].seat]
            update = match.get().update
            decision = update.decisions[0]
            match.act(decision, self.rng.randrange(len(decision.options)))
            update = match.get().update
        over = update.HasField("result")
        facts = {
            "id": match_id,
            "title": title,
            "version": update.version,
            "seats": [s.player_id for s in snapshot.match.seats],
        }
        self.held["matches"].append(facts | {"scores": list(update.result.scores) if over else None})
        if over:
            once(lambda: self.operator.scoring.GetResult(scoring_pb2.GetResultRequest(match_id=match_id)))

    def tournament(self, title: str) -> None:
        """Play its first round, and some of its second."""
        api, calls = tournaments_pb2, self.operator.tournaments
        stage = {"kind": "STAGE_KIND_SWISS", "rounds": 2, "table_size": 3, "allow_repeats": True}
        setup = {
            "name": "Fixture Cup",
            "title": title,
            "manual_rounds": True,
            "format": {"stages": [stage], "clock": CLOCK},
        }
        cup = calls.CreateTournament(api.CreateTournamentRequest(tournament=setup)).tournament.id
        for player in self.players.values():
            player.tournaments.EnterTournament(api.EnterTournamentRequest(tournament_id=cup))
        for number, moves in ((1, sys.maxsize), (2, MOVES_BEFORE_THE_BACKUP)):
            calls.DirectTournament(
                api.DirectTournamentRequest(tournament_id=cup, act={"start_round": {"round": number}})
            )
            seating = api.GetRoundRequest(tournament_id=cup, round=number)
            self.play(title, once(lambda seating=seating: calls.GetRound(seating).tables)[0].match_id, moves)
            if number == 1:
                once(lambda seating=seating: calls.GetRound(seating).tables[0].finished)
                time.sleep(2)  # The round ends a moment after its last table.
        standings = calls.GetStandings(api.GetStandingsRequest(tournament_id=cup)).standings
        self.held["tournament"] = {"id": cup, "standings": [MessageToDict(line) for line in standings]}


def record(file: Path) -> None:
    # With no retry period, finished matches are compacted at once. The first two are then archived.
    with local_stack({"retry_period_seconds": 0, "partitions": 4}) as stack:
        admin, data = [sys.executable, "-m", "tablestream", "admin"], ["--data", str(stack.data)]
        with Client(stack.address, token=operator_token(stack.settings)) as operator:
            club = Club(operator)
            for title in all_titles():
                for moves in (sys.maxsize, MOVES_BEFORE_THE_BACKUP):
                    club.play(title.id, club.table(title.id, guests=2).match_id, moves)
            subprocess.run([*admin, "archive", *data], check=True)
            rated = next(title.id for title in all_titles() if not title.traits.cooperative)
            club.table(rated, guests=1)
            club.tournament(rated)
            banned = operator.with_token("")
            ban = players_pb2.SetBanRequest(account_id=banned.register("Banned").id, banned=True)
            operator.matchmaking.SetBan(ban)
            ratings = operator.scoring.BatchGetRatings(
                scoring_pb2.BatchGetRatingsRequest(title=rated, player_ids=club.players)
            )
            held = club.held | {"banned": banned.credential, "rated_title": rated, "ratings": MessageToDict(ratings)}
        subprocess.run([*admin, "backup", str(file), *data], check=True)
    file.chmod(0o644)
    file.with_suffix(".json").write_text(json.dumps(held, indent=1, ensure_ascii=False) + "\n", "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="what to call it, such as the release that records it")
    file = FOLDER / f"{parser.parse_args().name}.backup"
    if file.exists():
        sys.exit(f"{file} exists. A fixture is never recorded again: give the new one another name.")
    FOLDER.mkdir(parents=True, exist_ok=True)
    record(file)


if __name__ == "__main__":
    main()
