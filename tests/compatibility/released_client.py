"""A program written against the first release, which runs on a release's own SDK and stubs.

It reads `[function, arguments…]` as JSON, and prints what that function returns.
"""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.message_factory import GetMessageClass

from tablestream.api.v1 import matchmaking_pb2, scoring_pb2, tournaments_pb2
from tablestream.api.v1.engine_pb2 import Acknowledgement, WatchEnded
from tablestream.client import ApiError, Client
from tablestream.rules.registry import load_title

SERVICES = {
    "matchmaking": matchmaking_pb2.DESCRIPTOR.services_by_name["MatchmakingService"],
    "scoring": scoring_pb2.DESCRIPTOR.services_by_name["ScoringService"],
    "tournaments": tournaments_pb2.DESCRIPTOR.services_by_name["TournamentService"],
}
OPTIONS = {"elgrande": {"length": "short"}, "lotr": {}}
# So that nothing times out, however slowly the servers change places.
CLOCK = {"window": "3600s"}
# The codes of an answer that another seat's move came before.
OVERTAKEN = ("ABORTED", "FAILED_PRECONDITION")


def call(client, method, **fields):
    """Call a unary method of any service but a title's, with JSON in and out."""
    ((name, service),) = (each for each in SERVICES.items() if method in each[1].methods_by_name)
    request = ParseDict(fields, GetMessageClass(service.methods_by_name[method].input_type)())
    return as_json(getattr(getattr(client, name), method)(request))


def as_json(message):
    return MessageToDict(message, preserving_proto_field_name=True)


def until(check):
    """Return the first true value of `check`, which may meanwhile find nothing."""
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        try:
            if value := check():
                return value
        except ApiError as error:
            if error.code.name != "NOT_FOUND":
                raise
        time.sleep(0.05)
    raise TimeoutError("The awaited condition never came true.")


def at_random():
    rng = Random(1)
    return lambda update, decision: rng.randrange(len(decision.options))


def table_for_two(title, **fields):
    return {"title": title, "seat_count": 2, "options": OPTIONS[title], "clock": CLOCK, **fields}


def match_at(client, table):
    match_id = until(lambda: call(client, "GetTable", table_id=table["id"])["table"].get("match_id"))
    return client.match(table["title"], match_id)


def against_a_bot(client, title):
    table = call(client, "CreateTable", **table_for_two(title, bot_count=1, bot_levels=["random"]))["table"]
    return match_at(client, table)


def play_out(players, title, match_id):
    """Have each player play their seat to the end, and return the scores."""
    with ThreadPoolExecutor() as threads:
        results = list(threads.map(lambda player: player.match(title, match_id).play(at_random()), players))
    return list(results[0].scores)


def play_by_stream(client, match):
    stream, answered, choose = client.play_stream(match.title.id), set(), at_random()
    stream.watch(match.id)
    for item in stream:
        if isinstance(item, Acknowledgement | WatchEnded):
            assert not item.HasField("error") or ApiError.from_message(item.error).code.name in OVERTAKEN, item
            continue
        last = item
        for decision in item.decisions:
            if decision.required and decision.id not in answered:
                answered.add(decision.id)
                stream.act(match.id, decision, decision.options[choose(item, decision)].action)
    return last.result


def play(address, title, way):
    """Play a match against an AI seat. Return its result as the player saw it, and as scoring recorded it."""
    with Client(address) as client:
        client.register("Old client")
        match = against_a_bot(client, title)
        result = play_by_stream(client, match) if way == "stream" else match.play(at_random())
        return as_json(result), until(lambda: call(client, "GetResult", match_id=match.id))["result"]


def _finished_match(players, title, **fields):
    table = call(players[0], "CreateTable", **table_for_two(title, **fields))["table"]
    call(players[1], "JoinTable", table_id=table["id"])
    match_id = match_at(players[0], table).id
    play_out(players, title, match_id)
    until(lambda: call(players[0], "GetResult", match_id=match_id))
    return match_id


def _running_match(player, title):
    """Leave a match after the player's fifth move."""
    match, moves, choose = against_a_bot(player, title), [], at_random()
    while len(moves) < 5:
        update = until(lambda: (now := match.get().update).decisions and now.decisions[0].required and now)
        decision = update.decisions[0]
        move = {"decision": decision.id, "choice": choose(update, decision), "request_id": f"move-{len(moves)}"}
        try:
            moves.append((move, match.act(**move)))
        except ApiError as error:
            if error.code.name not in OVERTAKEN:
                raise
    return {"id": match.id, "last_move": moves[-1][0], "version": moves[-1][1]}


def _running_tournament(organiser, players, request):
    """Leave it in the first of two rounds, with a player at each table, so that it waits for them."""
    ours = {"tournament_id": call(organiser, "CreateTournament", **request)["tournament"]["id"]}
    call(organiser, "AddEntrants", **ours, entrants=[{"name": "Bot", "bot_level": "random"}])
    for player in players:
        call(player, "EnterTournament", **ours)
    call(organiser, "DirectTournament", **ours, act={"start_round": {"round": 1}})
    for player in players:
        match_id = until(lambda player=player: call(player, "GetEntrant", **ours)["entrant"].get("match_id"))
        until(player.match("elgrande", match_id).get)
    until(lambda: call(organiser, "GetTournament", **ours)["tournament"]["status"] == "TOURNAMENT_STATUS_PLAYING")
    return ours["tournament_id"]


def fill(address, organiser_credential):
    """Store some of everything, and return what users would keep: credentials, ids, requests and page tokens."""
    with Client(address, credential=organiser_credential) as organiser:
        players = {name: organiser.with_token("") for name in ("Ana", "Ben", "Cy")}
        for name, player in players.items():
            player.register(name)
        ana, ben, cy = players.values()
        stages = [{"kind": "STAGE_KIND_SWISS", "rounds": 2, "table_size": 2}]
        shape = {"stages": stages, "options": OPTIONS["elgrande"], "clock": CLOCK, "round_break": "0s"}
        cup = {"name": "Cup", "title": "elgrande", "format": shape}
        requests = {
            "CreateTable": table_for_two("elgrande", rated=True, request_id="table"),
            "CreateTicket": {"title": "lotr", "seat_counts": [2], "clock_class": "daily", "request_id": "ticket"},
            "CreateTournament": {"tournament": cup, "request_id": "cup"},
        }
        kept = {
            "credentials": {name: player.credential for name, player in players.items()},
            "player_ids": {name: player.player_id for name, player in players.items()},
            "organiser": organiser_credential,
            "token": ana.token(),
            "requests": requests,
            "finished": {
                "elgrande": [_finished_match([ana, ben], "elgrande", rated=True) for _ in range(2)],
                "lotr": [_finished_match([ana, ben], "lotr") for _ in range(2)],
            },
            "running": {title: _running_match(ana, title) for title in OPTIONS},
            "table": call(ana, "CreateTable", **requests["CreateTable"])["table"]["id"],
            "ticket": call(ana, "CreateTicket", **requests["CreateTicket"])["ticket"]["id"],
            "tournament": _running_tournament(organiser, [ana, ben, cy], requests["CreateTournament"]),
        }
        # Every list needs a second item, to have a second page.
        call(ben, "CreateTable", **table_for_two("lotr"))
        call(organiser, "CreateTournament", tournament=cup | {"name": "Next cup"})
        (hall,) = call(ana, "ListHalls", title="lotr")["halls"]
        del hall["total_size"]
        lists = {
            "ListTables": {},
            "ListResults": {"player_id": ana.player_id},
            "GetLeaderboard": {"title": "elgrande"},
            "GetRatingCurve": {"title": "elgrande", "player_id": ana.player_id},
            "GetHallOfFame": {"title": "lotr", **hall},
            "ListTournaments": {},
        }
        for method in ("ListEntrants", "ListOrganiserActs", "GetRound", "GetStandings"):
            lists[method] = {"tournament_id": kept["tournament"]}
        kept["second_pages"] = {
            method: fields | {"page_token": call(organiser, method, **fields, page_size=1)["next_page_token"]}
            for method, fields in lists.items()
        }
        return kept


def read(address, kept):
    """Return what `fill` stored, as far as it stands still while no player moves."""
    with Client(address, token=kept["token"]) as ana:
        organiser = ana.with_credential(kept["organiser"])
        found = {method: call(organiser, method, **fields) for method, fields in kept["second_pages"].items()}
        found["players"] = call(ana, "BatchGetPlayers", ids=list(kept["player_ids"].values()))
        found["statistics"] = call(ana, "GetPlayerStatistics", player_id=kept["player_ids"]["Ana"])
        found["table"] = call(ana, "GetTable", table_id=kept["table"])
        found["ticket"] = call(ana, "GetTicket", ticket_id=kept["ticket"])
        found["tournament"] = call(ana, "GetTournament", tournament_id=kept["tournament"])
        # A tournament notes, in its own time and under a new version, that its matches have started.
        summaries = [found["tournament"]["tournament"], found["GetStandings"]["tournament"]]
        for summary in summaries + found["ListTournaments"]["tournaments"]:
            del summary["version"]
        for title, running in kept["running"].items():
            snapshot = ana.match(title, running["id"]).get(running["version"], history_after=0)
            found[f"running {title}"] = [as_json(snapshot.update.view), *map(as_json, snapshot.history)]
            for number, match_id in enumerate(kept["finished"][title]):
                found[f"result {title} {number}"] = call(ana, "GetResult", match_id=match_id)
                found[f"export {title} {number}"] = as_json(ana.match(title, match_id).export())
        return found


def routes():
    """Return the paths that a gateway may answer: each method's, and the files that the docs name."""
    services = [*SERVICES.values(), *(load_title(title).wire.service for title in OPTIONS)]
    return [
        *(f"/{service.full_name}/{method.name}" for service in services for method in service.methods),
        *(f"/titles/{title}/{name}" for title in OPTIONS for name in ("board.js", "board.css", "cover.svg")),
        *("/", "/healthz", "/transport.js", "/kit/dom.js", "/kit/marks.js"),
    ]


if __name__ == "__main__":
    function, *arguments = json.load(sys.stdin)
    json.dump({"play": play, "fill": fill, "read": read, "routes": routes}[function](*arguments), sys.stdout)
