"""The guide's own commands, on real services."""

import asyncio
import csv
import io
import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tablestream.api.v1 import players_pb2
from tablestream.cli.series import app
from tablestream.errors import PlainError
from tablestream.infra.auth.callers import Role
from tests.support.stack import eventually

GUIDE = Path(__file__).parents[3] / "docs" / "series.md"


async def test_the_guide_runs_and_a_league_starts_on_the_command_line(stack, venue, tmp_path, monkeypatch):
    await stack.start("matchmaking")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("TABLESTREAM_ADDRESS", stack.address)
    operator = venue.public.with_token(stack.token(Role.OPERATOR))
    request = players_pb2.IssueCredentialRequest(role=players_pb2.ACCOUNT_ROLE_ORGANISER, display_name="Org")
    env = {"TABLESTREAM_CREDENTIAL": (await operator.matchmaking.IssueCredential(request)).credential}
    (tmp_path / "roster.csv").write_text("Name,Rating,E-mail\nAnn,1500,a@example.org\nBob,1600,\n=Cy(),1400,\n")

    async def run(line):
        arguments = shlex.split(line, comments=True)
        result = await asyncio.to_thread(CliRunner().invoke, app, arguments, env=env, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    async def rows(line):
        return list(csv.DictReader(io.StringIO(await run(f"{line} --csv"))))

    commands = re.findall(r"^tablestream series (.*)", GUIDE.read_text().replace("\\\n", ""), re.MULTILINE)
    assert len(commands) > 5
    for command in commands:
        if "--code" in command:
            links = list(csv.DictReader((tmp_path / "links.csv").read_text("utf-8-sig").splitlines()))
            command = re.sub(r"--code \S+", f"--code {links[0]['code']}", command)
            await run(f"join 'Club League' --name Bob --code {links[1]['code']}")
        await run(command)
    assert links[0]["E-mail"] == "a@example.org"
    assert re.fullmatch(rf"https://games.example.org/#/series/series_\w+/claim/{links[0]['code']}", links[0]["link"])
    assert "the best 8 count" in await run("show 'tuesday night'")
    table = await eventually(lambda: rows("table 'Club League'"))
    assert sorted((row["division"], row["name"]) for row in table) == [("1", "Ann"), ("1", "Bob")]
    assert [row["name"] for row in await rows("codes 'Club League'")] == ["'=Cy()"]

    assert "Cy is member #3" in await run("edit-member 'Club League' '#3' --name Cy")
    assert "removed" in await run("remove 'Club League' cy")
    assert "unclaimed" in await run("reinstate 'Club League' cy")
    assert "left" in await run("leave 'Club League' --name Bob")
    assert "3d" in await run("edit 'Club League' --turn 3d --schedule ''")
    with pytest.raises(PlainError, match="--best is for a recurring series"):
        await run("edit 'Club League' --best 3")
    with pytest.raises(PlainError, match="Season 1 is still being played"):
        await run("start 'Club League'")
    await run("end 'Club League'")
    record = await rows("record 'Club League'")
    assert {row["organiser"] for row in record} == {"Org"}
    assert [row["act"] for row in record if not row["act"].startswith("edited")] == [
        "created the series", "added Ann and 2 more", "made event or season 1", "removed Cy", "reinstated Cy",
        "ended the series",
    ]  # fmt: skip
    assert [row["name"] for row in await rows("list --active")] == ["Tuesday Night"]
