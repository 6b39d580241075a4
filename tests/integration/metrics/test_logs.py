"""What the logs say, and what they never do."""

import base64
import json
import random

from structlog.testing import capture_logs

from tablestream.infra.auth.callers import Role
from tests.integration.matchmaking.club import Club
from tests.integration.metrics.scraping import Scraper
from tests.support.matches import EngineClient, MatchDriver
from tests.support.stack import bearer, eventually, refusal

SEED_TEXT = "a seed that only its host knows"
KNOWN_FIELDS = {"event", "level", "timestamp", "match_id", "table_id", "request_id", "title", "end_reason", "method"}
KNOWN_FIELDS |= {"reason", "queue", "processes"}


async def test_a_match_on_real_processes_at_debug_level_logs_its_ids_and_no_secret(stack):
    stack.settings |= {"log_level": "debug", "log_format": "json"}
    scraper, port = Scraper(), stack.place("lanterns")
    worker = stack.worker("--queue", "bots", "--concurrency", "1")
    lobby = await stack.process("matchmaking", port=stack.port)
    engine = await stack.process("engine", "--title", "lanterns", port=port, metrics_port=scraper.port)
    club, rng = Club(stack), random.Random(1)
    player = await club.player()
    table = await player.table(3, bot_count=2, seed=SEED_TEXT)
    client, who = EngineClient(stack, "lanterns", engine.channel), bearer(player.token)
    match = MatchDriver(client, (await club.match(table.match_id)).match)

    await refusal(club.anybody.RefreshToken(credential=player.credential[:-1] + "x"))
    await refusal(player.table(99, seed=SEED_TEXT))
    await refusal(client.call("GetMatch", bearer(player.token + "x"), match_id=match.id))
    stream, labels = match.watch(who), set()
    while not (update := await stream.next()).HasField("result"):
        for decision in (each for each in update.decisions if each.required and each.id not in labels):
            labels |= {decision.id, *(option.label for option in decision.options)}
            await refusal(match.act(who, decision, 999, request_id="wrong\nmove"))
            await match.act(who, decision, rng.randrange(len(decision.options)))
    await eventually(lambda: "match ended" in engine.child.log.read_text())
    metrics = await scraper.text()

    logs = "".join(child.log.read_text() for child in (lobby.child, engine.child, worker))
    lines = [json.loads(line) for line in logs.splitlines() if line.startswith("{")]
    about = [line for line in lines if line.get("match_id") == match.id]
    assert [line["event"] for line in about if line["level"] == "info"] == ["match created", "match ended"]
    refused = {(line["level"], line["reason"], line["request_id"]) for line in about if "request_id" in line}
    assert ("debug", "OPTION_OUT_OF_RANGE", "wrong\nmove") in refused
    assert {field for line in lines for field in line} <= KNOWN_FIELDS, "see that a new field can hold no secret"

    seed, password = update.seed, stack.settings["redis_url"].split(":")[2].partition("@")[0]
    secrets = [player.token, player.credential[-40:-1], stack.settings["signing_key"], password, SEED_TEXT]
    secrets += [seed.hex(), base64.b64encode(seed).decode()[:20], repr(seed)[2:20]]
    secrets.append(stack.token(Role.BOT).partition(".")[0])  # Every token starts with this.
    assert len(seed) == 32
    assert len(labels) > 3
    assert [secret for secret in [*secrets, *labels] if secret in logs + metrics] == []


async def test_an_unexpected_error_is_logged_with_its_match_and_request(stack, monkeypatch):
    await stack.start("lanterns")
    match = await EngineClient(stack, "lanterns").create()
    seat, decision = await match.asked()
    monkeypatch.setattr("tablestream.engine.domain.decisions.chosen_action", lambda *_: 1 / 0)
    with capture_logs() as lines:
        refused = await refusal(match.act(seat, decision, request_id="r1"))
    assert refused.reason == "INTERNAL"
    assert "division" not in str(refused)
    (line,) = (line for line in lines if line["log_level"] == "error")
    assert (line["match_id"], line["request_id"], line["method"]) == (match.id, "r1", "LanternsService/Act")
