"""The commands in the organiser's guides work as they are printed."""

import asyncio
import csv
import re
import shlex
from pathlib import Path

import typer
from typer.testing import CliRunner

from tablestream.cli.main import build_app
from tablestream.cli.tournament import app as tournament
from tablestream.runtime.operator import record_running

DOCS = Path(__file__).parents[3] / "docs"
GUIDES = ("tournaments.md", "tournament-formats.md", "rosters.md")
# These go on until somebody stops them or a game ends. Other tests run them; here only their arguments are checked.
LASTING = {"up", "demo", "play", "--live"}


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (DOCS / page).read_text("utf-8"))


def parse(app, words):
    command, context = typer.main.get_command(app), None
    while hasattr(command, "commands"):
        context = typer.Context(command, parent=context)
        command, words = command.commands[words[0]], words[1:]
    command.make_context(command.name, words, parent=context)


class Shell:
    """Knows as much of a shell as the guides use, and fills in what a reader would copy from earlier output."""

    def __init__(self):
        self.app, self.env, self.last = build_app(["up", "admin", "play", "tournament"]), {}, None

    def run(self, line):
        words = shlex.split(line, comments=True)
        words, target = (words[:-2], words[-1]) if ">" in words else (words, "")
        if words == ["export", "TABLESTREAM_CREDENTIAL=..."]:
            self.env["TABLESTREAM_CREDENTIAL"] = self.last.stdout.split()[-1]
            return
        assert words.pop(0) == "tablestream"
        if LASTING & set(words):
            parse(self.app, words)
            return
        words = [self._code() if word == "ABCD-EFGH-JKMN" else word for word in words]
        self.last = CliRunner().invoke(self.app, words, env=self.env, catch_exceptions=False)
        assert self.last.exit_code == 0, (line, self.last.output)
        if target:
            Path(target).write_text(self.last.stdout, "utf-8")

    def follow(self, page):
        for line in "".join(blocks(page, "sh")).splitlines():
            self.run(line)

    def _code(self):
        return sheet("links.csv")[0]["code"]


def sheet(name):
    return list(csv.DictReader(Path(name).read_text("utf-8-sig").splitlines()))


async def test_the_guides_commands_run_as_printed(stack, tmp_path, monkeypatch):
    await stack.start("matchmaking", "scoring", "elgrande")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("TABLESTREAM_ADDRESS", stack.address)
    (tmp_path / "stack").mkdir()
    record_running(tmp_path / "stack", {name: stack.settings[name] for name in ("address", "signing_key")})
    (tmp_path / "roster.csv").write_text(blocks("rosters.md", "csv")[0])
    shell = Shell()

    await asyncio.to_thread(shell.follow, "tournaments.md")
    assert [row["Email Address"] for row in sheet("links.csv")] == ["ann@example.org", "bob@example.org"]
    seated = {"Ann Lee", "Bot 1", "Bot 2", "Bot 3"}
    assert seated == {row["name"] for row in sheet("rounds.csv")} <= {row["name"] for row in sheet("results.csv")}

    await asyncio.to_thread(shell.follow, "tournament-formats.md")

    for line in ("cancel 'Spring Cup'", "create 'Spring Cup' --title elgrande", "plan roster.csv"):
        await asyncio.to_thread(shell.run, f"tablestream tournament {line}")
    assert shell.last.stderr == blocks("rosters.md", "text")[0]
    await asyncio.to_thread(shell.follow, "rosters.md")
    assert sheet("reminders.csv") == sheet("links.csv")


def test_the_guides_name_no_flag_that_is_missing_and_no_date_that_could_pass():
    commands = typer.main.get_command(tournament).commands.values()
    flags = {flag for command in commands for each in command.params for flag in (*each.opts, *each.secondary_opts)}
    for page in GUIDES:
        assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", (DOCS / page).read_text("utf-8"))) - flags <= {"--resume"}
        assert not re.search(r"\d{4}-\d\d-\d\d", "".join(blocks(page, "sh")))
