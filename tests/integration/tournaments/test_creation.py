import asyncio
import json
import shlex

import pytest
from typer.testing import CliRunner

from tablestream.api.v1 import players_pb2
from tablestream.cli.tournament import app
from tablestream.errors import PlainError
from tablestream.infra.auth.callers import Role
from tests.integration.tournaments.venue import creation
from tests.unit.tournaments.hall import stage


@pytest.fixture
async def create(stack, venue):
    await stack.start("matchmaking")
    request = players_pb2.IssueCredentialRequest(role=players_pb2.ACCOUNT_ROLE_ORGANISER, display_name="Org")
    issued = await venue.public.with_token(stack.token(Role.OPERATOR)).matchmaking.IssueCredential(request)
    env = {"TABLESTREAM_CREDENTIAL": issued.credential, "TABLESTREAM_ADDRESS": stack.address}

    async def command(flags):
        line = shlex.split(f"create Cup --title elgrande {flags}")
        result = await asyncio.to_thread(CliRunner().invoke, app, line, env=env, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result

    return command


async def test_the_limit_follows_a_slow_clock_unless_one_is_given(create):
    for stages in ("", "--swiss 2"):
        fitted = await create(f"--turn 1d --bank 3d {stages}")
        assert ("a round's time limit 138d," in fitted.stdout, fitted.stderr) == (True, "")
    short = await create("--turn 1d --bank 3d --time-limit 2h30m --json")
    assert json.loads(short.stdout)["format"]["round_time_limit"] == "9000s"
    assert short.stderr.startswith("Warning: A round's time limit, 2.5 hours, is short for the clock")
    assert (await create("--swiss 4 --cut 16 --cut 4 --clubs-apart --time-limit 2h")).stderr == ""


async def test_a_format_files_limit_stays_and_is_shown(create, tmp_path):
    path = tmp_path / "mine.json"
    path.write_text(json.dumps({"stages": [stage("heats", round_time_limit="3600s")]}))
    result = await create(f"--format {path} --turn 1h")
    assert "Heats has its own time limit, 1h\n" in result.stdout
    assert "in the stage 'Heats', 1 hour, is short" in result.stderr


async def test_min_games_and_the_leavers_share_are_flags(create):
    form = json.loads((await create("--preset wbc --min-games 2 --leaver-share 0 --break 0s --json")).stdout)["format"]
    assert [each.get("min_games") for each in form["stages"]] == [None, 2, 2]
    assert (form["leaver_share"], form["round_break"]) == (0, "0s")
    with pytest.raises(PlainError, match="Give --cut too"):
        await create("--heats 2 --min-games 1")


async def test_a_repeated_request_gets_the_same_warning(stack, venue):
    await stack.start("matchmaking")
    request = creation(stage("heats"), form={"round_time_limit": "60s"})
    request.request_id = "once"
    first, second = [await venue.organiser.tournaments.CreateTournament(request) for _ in range(2)]
    assert first == second
    assert [each.split(", is short")[0] for each in second.warnings] == ["A round's time limit, 1 minute"]
