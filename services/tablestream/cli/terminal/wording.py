"""Says in English what every title has in common: who sits where, the clock, what befell the match, the result."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from rich.cells import cell_len, set_cell_size

from tablestream.api.v1 import match_pb2
from tablestream.api.v1.control_pb2 import MatchEvent
from tablestream.api.v1.players_pb2 import BatchGetPlayersRequest
from tablestream.cli.spreadsheet import printable
from tablestream.client import ApiError, Client
from tablestream.errors import PlainError
from tablestream.rules import Event, View
from tablestream.rules.title import Title

_SHORTEST_OUTAGE_TOLD = 5
"""In seconds. While a server is overloaded, every move comes with a short one."""
NAME_WIDTH = 16
_FILLER = "\0"

OCCUPANCY = {
    match_pb2.OCCUPANCY_RESIGNED: "resigned",
    match_pb2.OCCUPANCY_TIMED_OUT: "ran out of time",
    match_pb2.OCCUPANCY_RELIEVED: "was relieved",
}


def display_names(client: Client, player_ids: Sequence[str]) -> dict[str, str]:
    """Return players' names by id. A match can be played without them, so none is returned if matchmaking is away."""
    try:
        response = client.matchmaking.BatchGetPlayers(BatchGetPlayersRequest(ids=filter(None, player_ids)), timeout=5)
    except ApiError:
        return {}
    return {player.id: player.display_name for player in response.players}


def shortened(name: str, width: int = NAME_WIDTH) -> str:
    """Return a name that is harmless and fits a board's column."""
    name = " ".join(printable(name).split())
    # Marks that take no room could make a short name of any length.
    return (
        name if max(len(name), cell_len(name)) <= width else set_cell_size(name[: width - 1], width - 1).rstrip() + "…"
    )


def seat_names(info: match_pb2.MatchInfo, known: Mapping[str, str]) -> list[str]:
    """Return a different name for each seat."""
    names = [
        shortened(known.get(seat.player_id, "")) or f"{'Player' if seat.player_id else 'Bot'} {number}"
        for number, seat in enumerate(info.seats)
    ]
    while len(set(names)) < len(names):
        names = [
            f"{shortened(name, NAME_WIDTH - 3)} #{number}" if names.count(name) > 1 else name
            for number, name in enumerate(names)
        ]
    return names


def with_names(text: str, names: Sequence[str]) -> str:
    """Put names into a prompt or a label, which knows players only as "seat 2"."""
    by_number = {str(seat): name for seat, name in enumerate(names)}
    return re.sub(r"\b[Ss]eat (\d+)\b", lambda found: by_number.get(found[1], found[0]), text)


def board(title: Title, view: View, names: Sequence[str]) -> list[str]:
    """Return the board. A title lays it out by counting characters, so wide ones are made to count double."""
    padded = [name + _FILLER * (cell_len(name) - len(name)) for name in names]
    return [line.replace(_FILLER, "") for line in title.text.render(view, padded)]


def heading(title: Title, info: match_pb2.MatchInfo, names: Sequence[str], seat: int | None) -> list[str]:
    """Return what there is to know about a match before it starts."""
    options = "".join(f", {name}={value}" for name, value in sorted(info.options.items()))
    seats = [
        f"{number}: {name}" + (" (you)" if number == seat else f" ({held.bot_level})" if held.bot_level else "")
        for number, (name, held) in enumerate(zip(names, info.seats, strict=True))
    ]
    lines = [f"{title.name}, match {info.id}{options}{', rated' if info.rated else ''}.", f"Seats {', '.join(seats)}."]
    if info.clock.HasField("allowance"):
        allowance, bank = (duration(limit.ToMilliseconds() / 1000) for limit in (info.clock.allowance, info.clock.bank))
        lines.append(f"The clock allows {allowance} a turn, with a bank of {bank}.")
    if info.HasField("fork"):
        lines.append(f"It began as a copy of another match, at version {info.fork.version}.")
    if info.seed_chosen or info.fork.keeps_seed:
        lines.append("Somebody may know its seed, and so every shuffle and roll.")
    return lines


def duration(seconds: float) -> str:
    """Return a time as a clock shows it."""
    minutes, second = divmod(max(0, round(seconds)), 60)
    hours, minute = divmod(minutes, 60)
    if hours >= 48:
        return f"{hours // 24} days"
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def events_of(title: Title, record: Any) -> list[Event]:
    """Return the game's events in an update or in an export's entry."""
    try:
        return [title.wire.events.from_message(event) for event in record.events]
    except ValueError:
        raise PlainError(
            f"This match uses a newer release of {title.name}. Upgrade Tablestream to follow it."
        ) from None


def sentences(title: Title, happened: Sequence[MatchEvent], events: Sequence[Event], names: Sequence[str]) -> list[str]:
    """Return one version's part of the log."""
    told = [*(_befell(event, names) for event in happened), *(title.text.narrate(event, names) for event in events)]
    return [sentence for sentence in told if sentence]


def _befell(event: MatchEvent, names: Sequence[str]) -> str:
    match event.WhichOneof("kind"):
        case "timed_out" if event.timed_out.strike:
            return f"{names[event.timed_out.seat]} is out of time, so default moves finish the turn."
        case "occupancy_changed":
            name, why = names[event.occupancy_changed.seat], OCCUPANCY.get(event.occupancy_changed.occupancy)
            return f"{name} {why}, and an AI takes the seat." if why else f"{name} takes the seat back."
        case "move_undone":
            return f"{names[event.move_undone.seat]} takes a move back."
        case "first_hint_taken":
            return f"{names[event.first_hint_taken.seat]} is playing with hints."
        case "match_paused":
            return "The match is paused."
        case "match_resumed":
            return "The match goes on."
        case "clock_extended":
            added = event.clock_extended
            if added.outage and added.duration.seconds < _SHORTEST_OUTAGE_TOLD:
                return ""
            who = names[added.seat] if added.HasField("seat") else "Everybody"
            why = ", as the server was away" if added.outage else ""
            return f"{who} gets {duration(added.duration.ToMilliseconds() / 1000)} more{why}."
        case "match_restored":
            return "The match was brought back from a backup. Later moves are gone."
    return ""


def result_lines(title: Title, result: match_pb2.MatchResult, names: Sequence[str]) -> list[str]:
    """Return how a match ended."""
    if result.end_reason == match_pb2.END_REASON_ABORTED:
        return ["The match is over: it was stopped, and nobody wins."]
    if title.traits.cooperative:
        outcome = f" ({result.outcome.replace('_', ' ')})" if result.outcome else ""
        return [
            f"The match is over: the team {'wins' if result.winners else 'loses'}{outcome}, scoring {result.scores[0]}."
        ]
    winners = " and ".join(names[seat] for seat in result.winners) or "nobody"
    lines = [f"The match is over: {winners} {'share the win' if len(result.winners) > 1 else 'wins'}."]
    for seat in sorted(range(len(names)), key=lambda seat: result.places[seat]):
        left = OCCUPANCY.get(result.endings[seat].occupancy, "")
        lines.append(
            f"  {result.places[seat]}. {set_cell_size(names[seat], NAME_WIDTH)} {result.scores[seat]:4}  {left}"
        )
    return lines
