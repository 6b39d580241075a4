import asyncio
import csv
import io
import json
import shlex
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from tablestream.api.v1 import players_pb2
from tablestream.cli.tournament import app
from tablestream.errors import PlainError
from tablestream.infra.auth.callers import Role
from tests.support.stack import eventually


@pytest.fixture
async def run(stack, venue, tmp_path, monkeypatch):
    await stack.start("matchmaking", "scoring", "lanterns")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("TABLESTREAM_ADDRESS", stack.address)
    operator = venue.public.with_token(stack.token(Role.OPERATOR))
    request = players_pb2.IssueCredentialRequest(role=players_pb2.ACCOUNT_ROLE_ORGANISER, display_name="Org")
    credential = (await operator.matchmaking.IssueCredential(request)).credential

    async def command(line):
        env = {"TABLESTREAM_CREDENTIAL": credential}
        result = await asyncio.to_thread(CliRunner().invoke, app, shlex.split(line), env=env, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return command


async def rows(run, line):
    return list(csv.DictReader(io.StringIO(await run(f"{line} --csv"))))


async def test_an_event_runs_on_the_command_line(stack, run, tmp_path):
    stack.worker("--queue", "bots", "--concurrency", "1")
    (tmp_path / "roster.csv").write_text("Cup\nName;Club\n=Ann();Cork\n[red]Bob;Cork\n")
    flags = "--heats 1 --cut 2 --table-size 3 --points 5,2,1 --tie-breaks wins,points --option rounds=1"
    assert "Final: 1 round for the best 2" in await run(f"create Cup --title lanterns {flags} --manual --check-in")
    codes = [row["code"] for row in await rows(run, "import cup roster.csv")]
    with pytest.raises(PlainError, match=r"Line 3: '=Ann\(\)' is in the tournament already"):
        await run("import cup roster.csv")
    await run("add cup --bots 2 --level random")
    assert "is not checked in" in await run(f"enter cup --name Ann --code {codes[0]}")
    assert [row["code"] for row in await rows(run, "codes cup")] == codes[1:]
    assert "is present" in await run("check-in cup --name Ann")
    assert "Not seated: 1 entrant" in await run("start cup")

    assert "paused" in await run("pause cup --reason Lunch")
    await run("extend cup 10m --table 1")
    await run("resume cup")
    assert "replay1" in await run("replay cup --table 1")
    await run("no-show cup '=ann()'")

    async def between_rounds():
        return "Round 2 starts when the organiser says" in await run("show cup")

    await eventually(between_rounds, 90)
    assert (await run("tables cup --csv")).splitlines()[0].endswith(",forfeited,match,missed_share")
    missed = {row["name"]: row["missed_share"] for row in await rows(run, "tables cup")}
    assert missed == {"'=Ann()": "1.0", "Bot 1": "", "Bot 2": ""}
    scores = {"'=Ann()": 30, "Bot 1": 20, "Bot 2": 10}
    typed = ",".join(str(scores[row["name"]]) for row in await rows(run, "tables cup"))
    await run(f"correct cup --round 1 --table 1 --scores {typed} --pardon 1")
    assert "disqualified" in await run("disqualify cup '#4' --reason Rude")
    assert [(row["rank"], row["name"], row["points"]) for row in await rows(run, "standings cup")] == [
        ("1", "'=Ann()", "5.0"),
        ("2", "Bot 1", "2.0"),
        ("3", "[red]Bob", "0.0"),
        ("", "Bot 2", "1.0"),
    ]
    await run("reinstate cup 'bot 2'")
    assert "withdrawn" in await run("withdraw cup --name Ann")
    await run("start cup")
    live = await run("standings cup --live")
    winner = json.loads(await run("standings cup --json"))["standings"][0]
    assert (f"Winner: {winner['name']}" in live, winner["stage"], "[red]Bob" in live) == (True, "Final", True)
    acts = [(row["act"].split()[0], row["reason"]) for row in await rows(run, "record cup")]
    assert (len(acts), acts[3], acts[9]) == (12, ("pause", "Lunch"), ("disqualify:", "Rude"))
    assert [row["status"] for row in await rows(run, "list")] == ["finished after 2 rounds"]


async def test_a_preset_can_be_saved_edited_and_used(run, tmp_path):
    (tmp_path / "mine.json").write_text((await run("presets elgrande wbc")).replace('"rounds": 3', '"rounds": 2'))
    created = json.loads(await run("create Mine --title elgrande --format mine.json --break 0 --turn 20s --json"))
    form = created["format"]
    assert (form["stages"][0]["rounds"], form["round_break"], form["clock"]["allowance"]) == (2, "0s", "20s")
    (tmp_path / "mine.json").write_text('{"stage": []}')
    for line, message in [
        ("create X --title elgrande --format mine.json", 'no field named "stage"'),
        ("create X --title elgrande --preset none", "This title has: heats, wbc"),
        ("create X --title elgrande --start tomorrow", "Write --start as in"),
        ("start Mine", "A round needs 2 entrants"),
        ("show Yours", "No tournament is called 'Yours'"),
    ]:
        with pytest.raises(PlainError, match=message):
            await run(line)


async def test_a_tournament_can_be_cancelled_but_not_finished_during_sign_up(run):
    await run("create Cup --title lanterns --heats 1 --table-size 3")
    with pytest.raises(PlainError, match="round"):
        await run("finish cup")
    assert await run("cancel cup --reason Snow") == "Cup: cancelled\n"
    assert [(row["act"], row["reason"]) for row in await rows(run, "record cup")] == [("cancel", "Snow")]


def test_the_demo_plays_to_a_winner_on_a_stack_of_its_own(tmp_path):
    command = "tournament demo --title lanterns --entrants 6 --option rounds=1"
    done = subprocess.run(
        [sys.executable, "-m", "tablestream", *command.split()],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=170,
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert "finished after 3 rounds" in done.stdout
    assert done.stdout.splitlines()[-1].startswith("Winner: Bot ")
