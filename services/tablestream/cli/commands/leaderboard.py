"""`tablestream leaderboard` and `tablestream hall-of-fame`: a server's best, as tables, CSV or JSON."""

import json
from collections.abc import Sequence
from datetime import UTC
from enum import StrEnum
from typing import Annotated, Any

import typer

from tablestream.api.v1 import scoring_pb2 as api
from tablestream.cli.connection import Server, connect
from tablestream.cli.options import AsCsv, AsJson, parse_options
from tablestream.cli.output import to_dict
from tablestream.cli.paging import pages
from tablestream.cli.spreadsheet import Cell, print_csv, print_table
from tablestream.client import Client
from tablestream.errors import PlainError

_PAGE_SIZE = 200
_TABLE_ROWS = 20


class Category(StrEnum):
    """Which teams a list is for."""

    STANDARD = "standard"
    WITH_BOTS = "with-bots"
    CHOSEN_SEED = "chosen-seed"


_CATEGORIES = {api.HallCategory.Value(f"HALL_CATEGORY_{category.name}"): category.value for category in Category}

TitleId = Annotated[str, typer.Argument(metavar="TITLE", help="The title's id.")]
Limit = Annotated[
    int | None,
    typer.Option(min=1, help=f"The most rows of a list. Default: {_TABLE_ROWS} in a table, and all in CSV or JSON."),
]


def leaderboard(
    title: TitleId,
    around: Annotated[str, typer.Option(metavar="PLAYER_ID", help="Show the players next to this one.")] = "",
    established: Annotated[bool, typer.Option("--established", help="Leave out provisional ratings.")] = False,
    limit: Limit = None,
    as_csv: AsCsv = False,
    as_json: AsJson = False,
    server: Server = None,
) -> None:
    """Show a competitive title's ratings, best first."""
    _check_flags(as_csv, as_json, title + around)
    limit = limit or (_TABLE_ROWS if around or not (as_csv or as_json) else None)
    request = api.GetLeaderboardRequest(title=title, around_player_id=around, established_only=established)
    with connect(server) as client:
        board = _read_pages(client.scoring.GetLeaderboard, request, "players", limit)
    # A rating that falls between two pages is on both.
    players: list[api.RatedPlayer] = list({player.player_id: player for player in board.players}.values())
    if as_json:
        print(json.dumps({"title": title, "total_size": board.total_size, "players": list(map(to_dict, players))}))
    elif as_csv:
        header = ["rank", "name", "player_id", "rating", "mu", "sigma", "matches", "provisional", "bot_account"]
        print_csv(header, map(_player_record, players))
    elif players:
        heading = f"{title}: {_part(len(players), board.total_size, 'player', 'players')}"
        print_table(["Rank", "Player", "Rating", "Matches", "Note"], map(_player_row, players), heading)
    else:
        print(f"Nobody has {'an established' if established else 'a'} rating in {title} yet.")


def hall_of_fame(
    title: TitleId,
    players: Annotated[int | None, typer.Option(min=1, max=100, help="Only teams of this size.")] = None,
    option: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Only matches with this option, such as a difficulty."),
    ] = None,
    category: Annotated[Category | None, typer.Option(help="Only teams of this kind.")] = None,
    limit: Limit = None,
    as_csv: AsCsv = False,
    as_json: AsJson = False,
    server: Server = None,
) -> None:
    """Show a co-operative title's best teams: a list for each difficulty, team size and kind of team."""
    _check_flags(as_csv, as_json, title)
    limit = limit or (None if as_csv or as_json else _TABLE_ROWS)
    options = parse_options(option)
    with connect(server) as client:
        lists: list[api.GetHallOfFameResponse] = [
            _read_pages(client.scoring.GetHallOfFame, request, "entries", limit)
            for request in _lists_wanted(client, title, players, options, category)
        ]
    if as_json:
        halls = [to_dict(each.hall) | {"entries": list(map(to_dict, each.entries))} for each in lists]
        print(json.dumps({"title": title, "halls": halls}))
    elif as_csv:
        header = ["category", "options", "players", "rank", "team", "score", "won", "outcome", "date", "match_id"]
        print_csv(header, [_team_record(each.hall, entry) for each in lists for entry in each.entries])
    elif lists:
        for each in lists:
            print_table(["Rank", "Team", "Score", "Outcome", "Date"], map(_team_row, each.entries), _heading(each))
    else:
        print(f"The Hall of Fame of {title} has no {'such ' if players or options or category else ''}team yet.")


def _check_flags(as_csv: bool, as_json: bool, ids: str) -> None:
    if as_csv and as_json:
        raise PlainError("Choose either --csv or --json.")
    # Bytes that aren't UTF-8 arrive as lone surrogates, which no message can carry.
    if not ids.isprintable():
        raise PlainError("An id holds a character that isn't printable.")


def _lists_wanted(
    client: Client, title: str, players: int | None, options: dict[str, str], category: Category | None
) -> list[api.GetHallOfFameRequest]:
    halls = client.scoring.ListHalls(api.ListHallsRequest(title=title)).halls
    wanted = options
    if seat_count := players or (options and max((hall.seat_count for hall in halls), default=0)):
        # The server names a mistyped option or size, which here would only match nothing.
        request = api.GetHallOfFameRequest(title=title, seat_count=seat_count, options=options, page_size=1)
        wanted = dict(client.scoring.GetHallOfFame(request).hall.options)
    return [
        api.GetHallOfFameRequest(title=title, seat_count=hall.seat_count, options=hall.options, category=hall.category)
        for hall in halls
        if players in (None, hall.seat_count)
        and category in (None, _CATEGORIES.get(hall.category))
        and all(hall.options.get(name) == wanted.get(name) for name in options)
    ]


def _read_pages(method: Any, request: Any, field: str, limit: int | None) -> Any:
    """Return the first page, with the items of the later ones added."""
    rest = pages(method, request, min(limit or _PAGE_SIZE, _PAGE_SIZE))
    first = next(rest)
    items = getattr(first, field)
    while (limit is None or len(items) < limit) and (page := next(rest, None)) is not None:
        items.extend(getattr(page, field))
    del items[limit or len(items) :]
    return first


def _player_record(player: api.RatedPlayer) -> list[Cell]:
    rating = player.rating
    numbers = [rating.value, round(rating.mu, 4), round(rating.sigma, 4), rating.match_count]
    return [player.rank, player.display_name, player.player_id, *numbers, rating.provisional, player.bot_account]


def _player_row(player: api.RatedPlayer) -> list[Cell]:
    notes = ["provisional"] * player.rating.provisional + ["bot"] * player.bot_account
    name = player.display_name or player.player_id
    return [player.rank, name, player.rating.value, player.rating.match_count, ", ".join(notes)]


def _team_record(hall: api.Hall, entry: api.HallEntry) -> list[Cell]:
    which: list[Cell] = [_CATEGORIES.get(hall.category), " ".join(_options(hall)), hall.seat_count]
    return [*which, entry.rank, _team(entry.team), entry.score, entry.won, entry.outcome, _date(entry), entry.match_id]


def _team_row(entry: api.HallEntry) -> list[Cell]:
    outcome = entry.outcome.replace("_", " ") or ("won" if entry.won else "lost")
    return [entry.rank, _team(entry.team), entry.score, outcome, _date(entry)]


def _team(seats: Sequence[api.RecordedSeat]) -> str:
    return ", ".join(seat.display_name or seat.player_id or f"AI ({seat.bot_level})" for seat in seats)


def _date(entry: api.HallEntry) -> str:
    return entry.end_time.ToDatetime(UTC).date().isoformat()


def _options(hall: api.Hall) -> list[str]:
    return [f"{name}={value}" for name, value in sorted(hall.options.items())]


def _heading(page: api.GetHallOfFameResponse) -> str:
    hall = page.hall
    parts = [f"{hall.seat_count} players", *_options(hall)]
    if hall.category != api.HALL_CATEGORY_STANDARD:
        parts.append(_CATEGORIES.get(hall.category, "other").replace("-", " "))
    return f"{', '.join(parts)}: {_part(len(page.entries), hall.total_size, 'match', 'matches')}"


def _part(shown: int, total: int, one: str, many: str) -> str:
    return f"{f'{shown} of ' if shown < total else ''}{total} {one if total == 1 else many}"
