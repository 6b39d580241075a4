"""`tablestream tournament demo`: AI entrants play a small tournament on a stack of its own."""

from typing import Annotated

import typer

from tablestream.ai.levels import check_level
from tablestream.api.v1 import tournament_format_pb2 as formats
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1 import tournaments_pb2 as api
from tablestream.cli.connection import connect
from tablestream.cli.local_stack import local_stack
from tablestream.cli.options import TitleOptions, parse_options, usual_players
from tablestream.cli.output import say
from tablestream.cli.tournament import formatting
from tablestream.cli.tournament.lookup import TournamentHandle
from tablestream.cli.tournament.registration import add_bots
from tablestream.cli.tournament.reports import follow
from tablestream.errors import PlainError
from tablestream.rules.registry import all_titles, load_title
from tablestream.rules.title import Title
from tablestream.runtime.operator import operator_token
from tablestream.tournaments.domain.formats import complete_format


def demo(
    title: Annotated[str | None, typer.Option(help="A title's id. Default: the first competitive one.")] = None,
    entrants: Annotated[int, typer.Option(min=2, max=200, help="How many AI entrants.")] = 12,
    option: TitleOptions = None,
    level: Annotated[str, typer.Option(help="The AI level.")] = "random",
    as_json: Annotated[bool, typer.Option("--json", help="Print the standings as a line of JSON a change.")] = False,
) -> None:
    """Start every service, and show AI entrants playing a small tournament, live."""
    game = load_title(title) if title else min(all_titles(), key=lambda each: each.traits.cooperative)
    form = two_rounds_and_a_final(game, parse_options(option))
    needed = 2 * form.stages[0].table_size if game.traits.cooperative else form.stages[0].min_table_size
    if entrants < needed:
        raise PlainError(f"A tournament of {game.name} needs at least {needed} entrants.")
    check_level(level)
    if not as_json:
        say(f"{game.name}, {entrants} AI entrants")
        for line in formatting.format_lines(form)[: len(form.stages)]:
            say(f"  {line}")
        say("Starting Redis, the services and the workers…")
    with local_stack() as stack, connect(stack.address).with_token(operator_token(stack.settings)) as client:
        request = api.CreateTournamentRequest(tournament=pb.Tournament(name="Demo", title=game.id, format=form))
        handle = TournamentHandle(client, client.tournaments.CreateTournament(request).tournament)
        add_bots(handle, entrants, level)
        handle.direct("", start_round={"round": 1})
        follow(handle, 20, as_json)


def two_rounds_and_a_final(title: Title, options: dict[str, str]) -> formats.TournamentFormat:
    """Return the title's default preset with other stages, and no breaks. Teams just play two deals."""
    given = formats.TournamentFormat(options=options)
    given.round_break.SetInParent()
    if title.traits.cooperative:
        given.stages.add(kind=formats.STAGE_KIND_DUPLICATE, rounds=2)
    else:
        size = usual_players(title.traits.seat_counts)
        given.stages.add(kind=formats.STAGE_KIND_SWISS, rounds=2, table_size=size)
        given.stages.add(kind=formats.STAGE_KIND_FINALS, cut=size, table_size=size)
    return complete_format(title, given, next(iter(title.tournament_presets), ""))
