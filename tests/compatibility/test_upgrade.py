"""A release's `tablestream up` fills a data folder, and today's takes over both the folder and the release's clients.

By then the release's finished matches are in the archive.
The tests share that server. None depends on what another has played.
"""

import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import pytest

from tablestream.client import Client
from tests.compatibility import released_client
from tests.compatibility.released_client import at_random, call, match_at, play_out, until
from tests.support.release import RELEASES, ROOT, ask, python_on, released_source

TITLES = tuple(released_client.OPTIONS)
_ADDRESSES = re.compile(r"listening on (\S+) .*?browser at (\S+)\n", re.DOTALL)


@contextmanager
def up(source, folder, **variables):
    """Run the `tablestream up` of `source` on `folder/data`, and yield its gRPC address and its gateway's URL."""
    flags = ("--data", "data", "--port", "0", "--http-port", "0")
    command = python_on(source, "tablestream", "up", *flags, TABLESTREAM_TICKET_IDLE_SECONDS="3600", **variables)
    log = folder / f"{source.name}.log"
    with log.open("w") as output:
        server = subprocess.Popen(**command, cwd=folder, stdout=output, stderr=output)

    def addresses():
        assert server.poll() is None, log.read_text()
        return _ADDRESSES.search(log.read_text())

    try:
        yield until(addresses).groups()
    finally:
        server.terminate()
        try:
            server.wait(60)
        finally:
            server.kill()


def answering(url, paths):
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as http:
        return {path for path in paths if http.get(path).status_code != 404}


@pytest.fixture(scope="module", params=RELEASES, ids=lambda commit: commit[:7])
def upgrade(request, tmp_path_factory):
    """Today's server on the release's folder, and what the release's client read `before` and `after` the change."""
    source, folder = released_source(request.param), tmp_path_factory.mktemp("upgrade")

    def released(*question):
        return ask(source, released_client.__file__, question)

    with up(source, folder) as (address, url):
        issue = python_on(source, "tablestream", "admin", "issue", "organiser", "Club", "--data", "data", "--json")
        kept = released("fill", address, json.loads(subprocess.check_output(**issue, cwd=folder))["credential"])
        before = released("read", address, kept)
        routes = answering(url, released("routes"))
    with up(ROOT, folder, TABLESTREAM_ARCHIVE_AFTER_SECONDS="0"):
        until(
            lambda: len(list(folder.glob("data/archive/matches/*/*/*"))) >= sum(n.startswith("result ") for n in before)
        )
    with up(ROOT, folder) as (address, url), Client(address) as client:
        yield SimpleNamespace(
            released=released,
            address=address,
            url=url,
            routes=routes,
            kept=kept,
            before=before,
            after=released("read", address, kept),
            client=client,
            organiser=client.with_credential(kept["organiser"]),
            players=[client.with_credential(credential) for credential in kept["credentials"].values()],
        )


def test_a_process_that_would_run_other_code_than_it_was_given_fails(tmp_path):
    ran = subprocess.run(**python_on(tmp_path, "tablestream", "--version"), capture_output=True, text=True)
    assert ran.returncode != 0
    assert f"was imported in place of {tmp_path}" in ran.stderr


@pytest.mark.parametrize("way", ["calls", "stream"])
@pytest.mark.parametrize("title", TITLES)
def test_the_released_sdk_plays_a_match(upgrade, title, way):
    seen, recorded = upgrade.released("play", upgrade.address, title, way)
    assert seen["end_reason"] == "END_REASON_COMPLETED"
    assert (recorded["title"], recorded["scores"]) == (title, seen["scores"])
    assert recorded["seats"][0]["occupancy"] == "OCCUPANCY_PLAYER"


def test_the_released_routes_still_answer(upgrade):
    assert {"/healthz", "/titles/lotr/board.js", "/tablestream.api.v1.ScoringService/GetResult"} <= upgrade.routes
    assert answering(upgrade.url, {*upgrade.routes, "/tablestream.api.v1.ScoringService/Missing"}) == upgrade.routes


def test_all_that_was_stored_reads_the_same(upgrade):
    for name in upgrade.before.keys() - upgrade.kept["second_pages"].keys():
        assert upgrade.before[name], name
        assert upgrade.after[name] == upgrade.before[name], name


def test_page_tokens_continue_their_lists(upgrade):
    for method in upgrade.kept["second_pages"]:
        assert any(isinstance(field, list) for field in upgrade.before[method].values()), method
        assert upgrade.after[method] == upgrade.before[method], method


def test_credentials_sign_in_the_same_players(upgrade):
    assert all(player.token() for player in upgrade.players)
    assert [player.player_id for player in upgrade.players] == list(upgrade.kept["player_ids"].values())


def test_a_repeated_request_is_recognised(upgrade):
    kept, ana = upgrade.kept, upgrade.players[0]
    for client, thing in ((ana, "table"), (ana, "ticket"), (upgrade.organiser, "tournament")):
        method = f"Create{thing.title()}"
        assert call(client, method, **kept["requests"][method])[thing]["id"] == kept[thing]
    for title, running in kept["running"].items():
        assert ana.match(title, running["id"]).act(**running["last_move"]) == running["version"]


@pytest.mark.parametrize("title", TITLES)
def test_a_running_match_is_played_to_its_end_and_recorded(upgrade, title):
    match_id = upgrade.kept["running"][title]["id"]
    scores = play_out(upgrade.players[:1], title, match_id)
    recorded = until(lambda: call(upgrade.client, "GetResult", match_id=match_id))["result"]
    assert (recorded["end_reason"], recorded["scores"]) == ("END_REASON_COMPLETED", scores)


def test_an_open_table_fills_and_its_match_adds_to_the_ratings(upgrade):
    ana, ben, _ = upgrade.players
    match = match_at(ana, call(ben, "JoinTable", table_id=upgrade.kept["table"])["table"])
    play_out([ana, ben], "elgrande", match.id)
    recorded = until(lambda: call(ana, "GetResult", match_id=match.id))["result"]
    earlier = {
        seat["player_id"]: seat["rating_after"] for seat in upgrade.before["result elgrande 1"]["result"]["seats"]
    }
    assert {seat["player_id"]: seat["rating_before"] for seat in recorded["seats"]} == earlier
    leaders = call(ana, "GetLeaderboard", title="elgrande")["players"]
    assert {each["display_name"]: each["rating"]["match_count"] for each in leaders} == {"Ana": 3, "Ben": 3}


def test_a_waiting_ticket_is_paired(upgrade):
    ana, _, cy = upgrade.players
    wish = upgrade.kept["requests"]["CreateTicket"]
    ticket_id = call(cy, "CreateTicket", **wish)["ticket"]["id"]
    match_id = until(lambda: call(cy, "GetTicket", ticket_id=ticket_id)["ticket"].get("match_id"))
    assert call(ana, "GetTicket", ticket_id=upgrade.kept["ticket"])["ticket"]["match_id"] == match_id


def test_a_running_tournament_is_played_to_its_end(upgrade):
    ours = {"tournament_id": upgrade.kept["tournament"]}

    def play_both_rounds(player):
        played = {None}
        for _ in range(2):
            (match_id,) = until(lambda: {call(player, "GetEntrant", **ours)["entrant"].get("match_id")} - played)
            until(player.match("elgrande", match_id).get)
            player.match("elgrande", match_id).play(at_random())
            played.add(match_id)

    with ThreadPoolExecutor() as threads:
        list(threads.map(play_both_rounds, upgrade.players))
    until(lambda: call(upgrade.client, "GetTournament", **ours)["tournament"]["status"] == "TOURNAMENT_STATUS_FINISHED")
    standings = call(upgrade.client, "GetStandings", **ours)["standings"]
    assert {line["name"]: line["played"] for line in standings} == {"Ana": 2, "Ben": 2, "Cy": 2, "Bot": 2}
