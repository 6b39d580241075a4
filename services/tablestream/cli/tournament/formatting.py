"""Puts tournaments into words and rows."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, timedelta
from typing import Any

from google.protobuf.duration_pb2 import Duration
from google.protobuf.timestamp_pb2 import Timestamp

from tablestream.api.v1 import tournament_format_pb2 as formats
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.cli.spreadsheet import Cell, percent
from tablestream.rules.phrases import counted

TIE_BREAKS = {
    "points": formats.TIE_BREAK_POINTS,
    "wins": formats.TIE_BREAK_WINS,
    "share": formats.TIE_BREAK_SHARE,
    "opponents": formats.TIE_BREAK_OPPONENTS_POINTS,
}
_BRIEFLY = {
    pb.ENTRANT_STATUS_PRESENT: "",
    pb.ENTRANT_STATUS_NOT_CHECKED_IN: "absent",
    pb.ENTRANT_STATUS_UNCLAIMED: "absent",
}
_TIE_BREAK_NAMES = {value: name for name, value in TIE_BREAKS.items()}


def local_time(time: Timestamp) -> str:
    """Return a moment in this machine's time zone."""
    return time.ToDatetime(UTC).astimezone().strftime("%Y-%m-%d %H:%M:%S %Z")


def duration(length: Duration) -> str:
    """Return a duration as it would be typed."""
    left = length.ToTimedelta()
    parts = zip((left.days, left.seconds // 3600, left.seconds // 60 % 60), "dhm", strict=True)
    seconds = (left % timedelta(minutes=1)).total_seconds()
    return "".join(f"{n:g}{unit}" for n, unit in (*parts, (seconds, "s")) if n) or "0"


def status(value: pb.EntrantStatus.ValueType) -> str:
    """Return an entrant's status."""
    return pb.EntrantStatus.Name(value).removeprefix("ENTRANT_STATUS_").lower().replace("_", " ")


def progress(tournament: pb.Tournament) -> str:
    """Return how far a tournament has come."""
    at = f"round {tournament.round} of {tournament.round_count} ({tournament.stage})"
    words = {
        pb.TOURNAMENT_STATUS_SIGN_UP: f"sign-up, {tournament.present_count} of {tournament.entrant_count} present",
        pb.TOURNAMENT_STATUS_SEATING: f"seating {at}",
        pb.TOURNAMENT_STATUS_PLAYING: f"{at}, {tournament.open_table_count} of {tournament.table_count} still playing",
        pb.TOURNAMENT_STATUS_BETWEEN_ROUNDS: f"after {at}",
        pb.TOURNAMENT_STATUS_FINISHED: f"finished after {counted(tournament.round, 'round')}",
        pb.TOURNAMENT_STATUS_CANCELLED: "cancelled",
    }.get(tournament.status, "unknown")
    return f"{words}, paused" if tournament.paused else words


def headline(tournament: pb.Tournament) -> str:
    """Return a tournament's name, and how far it has come."""
    return f"{tournament.name}: {progress(tournament)}"


def format_lines(form: formats.TournamentFormat) -> list[str]:
    """Return a format whose defaults are filled in."""
    lines = []
    for stage in form.stages:
        teams = stage.kind == formats.STAGE_KIND_DUPLICATE
        field = f" for the best {stage.cut}" if stage.cut else ""
        seating = f"in teams of {stage.table_size}" if teams else f"at tables of {stage.table_size}"
        lines.append(f"{stage.name}: {counted(stage.rounds, 'deal' if teams else 'round')}{field}, {seating}")
    lines.append(f"Ranked by {', '.join(_TIE_BREAK_NAMES[each] for each in form.tie_breaks)}, then lot")
    lines.append(
        f"{duration(form.clock.allowance)} a turn, bank {duration(form.clock.bank)}; "
        f"a round's time limit {duration(form.round_time_limit)}, break {duration(form.round_break)}"
    )
    if form.options:
        lines.append("Options: " + ", ".join(f"{name}={value}" for name, value in sorted(form.options.items())))
    return lines


def standing_rows(
    tournament: pb.Tournament, standings: Sequence[pb.TournamentStanding], *, whole: bool
) -> tuple[list[str], list[list[Cell]]]:
    """Return a header and rows, with the tie-breaks in the order in which they count.

    Unless it is to be `whole`, columns that say nothing are left out, so that the table fits a terminal.
    """
    order = [_TIE_BREAK_NAMES[each] for each in tournament.format.tie_breaks]
    order += [name for name in TIE_BREAKS if whole and name not in order]
    header = ["rank", "name", "club", "stage", "place", "seed", "played", "byes", *order, "lot", "status"]
    header.append("missed_share" if whole else "missed")
    rows = [_standing(line, whole) for line in standings]
    if not whole:
        teams = tournament.format.stages[0].kind == formats.STAGE_KIND_DUPLICATE
        idle = {"club", "seed", "byes", "played"} | ({"opponents"} if teams else set())
        idle |= {name for name in ("place", "status") if not any(row[name] for row in rows)}
        idle |= set() if any(line.missed_share for line in standings) else {"missed"}
        idle |= {"stage"} if len({row["stage"] for row in rows}) < 2 else set()
        header = [name for name in header if name not in idle]
    return header, [[row[name] for name in header] for row in rows]


def missed_share(of: pb.TournamentStanding | pb.TournamentSeat) -> float | None:
    """Return the share of decisions that an entrant missed, for a spreadsheet."""
    return round(of.missed_share, 4) if of.HasField("missed_share") else None


def act_sentence(act: pb.OrganiserAct, names: Mapping[int, str]) -> str:
    """Return what an organiser did."""
    kind = act.WhichOneof("kind") or "unknown"
    detail: Any = getattr(act, kind, None)
    words = kind.replace("_", " ")
    if isinstance(detail, pb.OrganiserAct.OnEntrant):
        return f"{words}: {names.get(detail.entrant_id)} (#{detail.entrant_id})"
    match kind:
        case "start_round":
            return f"start round {detail.round}"
        case "entrants_added":
            return f"add {counted(detail.count, 'entrant')}"
        case "extend":
            tables = f"table {detail.table}" if detail.table else "all tables"
            whose = f"{names.get(detail.entrant_id)} (#{detail.entrant_id})" if detail.entrant_id else tables
            return f"extend by {duration(detail.duration)}: {whose}"
        case "replay":
            return f"replay round {detail.round}, {'all tables' if detail.all_tables else f'table {detail.table}'}"
        case "correct":
            pardons = [seat + 1 for seat in detail.pardoned_seats]
            lists = {"scores": detail.scores, "places": detail.places, "pardon for seat": pardons}
            changes = [f"{name} {_listed(values)}" for name, values in lists.items() if values]
            changes += ["won" if detail.won else "lost"] if detail.HasField("won") else []
            return f"correct round {detail.round}, table {detail.table}: {'; '.join(changes)}"
    return words


def _listed(values: Iterable[int]) -> str:
    return ", ".join(map(str, values))


def _standing(line: pb.TournamentStanding, whole: bool) -> dict[str, Cell]:
    return {
        "rank": line.rank or None,
        "name": line.name,
        "club": line.club,
        "stage": line.stage,
        "place": line.table_place or None,
        "seed": line.seed or None,
        "played": line.played,
        "byes": line.byes,
        "points": line.points,
        "wins": line.wins,
        "share": line.share,
        "opponents": line.opponents_points,
        "lot": line.lot,
        "status": status(line.status) if whole else _BRIEFLY.get(line.status, status(line.status)),
        "missed_share": missed_share(line),
        "missed": percent(line.missed_share) if line.HasField("missed_share") else None,
    }
