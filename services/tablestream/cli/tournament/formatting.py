"""Puts tournaments into words and rows."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, timedelta
from typing import Any
from zoneinfo import ZoneInfo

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


def local_time(time: Timestamp, zone: ZoneInfo | None = None) -> str:
    """Return a moment in a time zone, or else in this machine's."""
    return time.ToDatetime(UTC).astimezone(zone).strftime("%Y-%m-%d %H:%M:%S %Z")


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


def summary(tournament: pb.Tournament, zone: ZoneInfo | None) -> list[str]:
    """Return all that there is to say of a tournament as a whole."""
    lines = [f"{tournament.name} ({tournament.id}): {progress(tournament)}"]
    lines += [f"  {line}" for line in terms(tournament, zone)]
    if tournament.HasField("next_round_time"):
        number, time = tournament.round + 1, local_time(tournament.next_round_time, zone)
        lines = [line for line in lines if line != f"  Round {number}: {time}"] + [f"Round {number} starts at {time}."]
    elif tournament.status in (pb.TOURNAMENT_STATUS_SIGN_UP, pb.TOURNAMENT_STATUS_BETWEEN_ROUNDS):
        lines.append(f"Round {tournament.round + 1} starts when the organiser says.")
    if tournament.pause_reason:
        lines.append(f"Paused: {tournament.pause_reason}")
    if tournament.HasField("announcement"):
        lines.append(f"Announced at {local_time(tournament.announcement.time, zone)}:")
        lines += [f"  {line}" for line in tournament.announcement.announce.text.splitlines()]
    waiting = {"Waiting for approval": tournament.pending_count, "Calls for an organiser": tournament.open_call_count}
    lines += [f"{what}: {count}." for what, count in waiting.items() if count]
    return lines + [tournament.obstacle] * bool(tournament.obstacle)


def terms(tournament: pb.Tournament, zone: ZoneInfo | None) -> list[str]:
    """Return what the organisers have laid down: the description, the format, who may enter, and the coming times."""
    lines = [*tournament.description.splitlines(), *format_lines(tournament.format)]
    for stage in tournament.format.stages:
        if stage.HasField("round_time_limit"):
            lines.append(f"{stage.name} has its own time limit, {duration(stage.round_time_limit)}")
    required = tournament.entry_requirements
    needs = {
        "a code": tournament.roster_only,
        f"a rating of at least {required.min_rating:g}": required.HasField("min_rating"),
        f"a rating of at most {required.max_rating:g}": required.HasField("max_rating"),
        f"{required.min_rated_matches} or more rated matches": required.min_rated_matches,
        "an account that isn't a bot's": required.no_bot_accounts,
        "an organiser's approval": required.approval_required,
    }
    if any(needs.values()):
        lines.append(f"Sign-up needs {', '.join(what for what, needed in needs.items() if needed)}")
    if not tournament.round:
        lines.append(f"Room for {tournament.max_entrants}{'; check-in is required' * tournament.check_in_required}")
    if len(tournament.organisers) > 1:
        lines.append(f"Organisers: {'; '.join(each.name or each.id for each in tournament.organisers)}")
    if zone is not None:
        lines.append(f"Times are in {zone.key}")
    if tournament.status == pb.TOURNAMENT_STATUS_SIGN_UP and tournament.HasField("check_in_time"):
        lines.append(f"Check-in opens at {local_time(tournament.check_in_time, zone)}.")
    if tournament.status not in (pb.TOURNAMENT_STATUS_FINISHED, pb.TOURNAMENT_STATUS_CANCELLED):
        coming = enumerate(tournament.round_start_times[tournament.round :], tournament.round + 1)
        lines += [f"Round {number}: {local_time(time, zone)}" for number, time in coming]
    return lines


def format_lines(form: formats.TournamentFormat) -> list[str]:
    """Return a format whose defaults are filled in."""
    lines = []
    for stage in form.stages:
        teams = stage.kind == formats.STAGE_KIND_DUPLICATE
        field = f" for the best {stage.cut}" if stage.cut else ""
        seating = f"in teams of {stage.table_size}" if teams else f"at tables of {stage.table_size}"
        length = counted(stage.rounds, "deal" if teams else "round")
        if stage.round_robin:
            length = f"everybody meets everybody{f' {stage.rounds} times' * (stage.rounds > 1)}, all at once"
        elif stage.simultaneous:
            length = f"{counted(stage.rounds, 'game')} each, all at once"
        lines.append(f"{stage.name}: {length}{field}, {seating}")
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
    header += ["missed_share", "penalty_points", "played_in_all"] if whole else ["penalty", "missed"]
    rows = [_standing(line, whole) for line in standings]
    if not whole:
        teams = tournament.format.stages[0].kind == formats.STAGE_KIND_DUPLICATE
        idle = {"club", "seed", "byes"} | ({"opponents"} if teams else set())
        idle |= {name for name in ("place", "status", "penalty") if not any(row[name] for row in rows)}
        idle |= set() if any(line.missed_share for line in standings) else {"missed"}
        idle |= {"stage"} if len({row["stage"] for row in rows}) < 2 else set()
        idle |= {"played"} if len({row["played"] for row in rows}) < 2 else set()
        header = [name for name in header if name not in idle]
    return header, [[row[name] for name in header] for row in rows]


def missed_share(of: pb.TournamentStanding | pb.TournamentSeat) -> float | None:
    """Return the share of decisions that an entrant missed, for a spreadsheet."""
    return round(of.missed_share, 4) if of.HasField("missed_share") else None


def act_sentence(act: pb.OrganiserAct, names: Mapping[int, str]) -> str:
    """Return what an organiser did."""
    kind = act.WhichOneof("kind") or "unknown"
    detail: Any = getattr(act, kind, None)
    words, entrant_id = kind.replace("_", " "), getattr(detail, "entrant_id", 0)
    who = f"{names.get(entrant_id, 'a merged entry')} (#{entrant_id})"
    if isinstance(detail, pb.OrganiserAct.OnEntrant):
        return f"{words}: {who}"
    match kind:
        case "start_round":
            return f"start round {detail.round}"
        case "entrants_added":
            return f"add {counted(detail.count, 'entrant')}"
        case "extend":
            tables = f"table {detail.table}" if detail.table else "all tables"
            return f"extend by {duration(detail.duration)}: {who if entrant_id else tables}"
        case "edit":
            paths = (field.replace("format.description", "format description") for field in detail.fields)
            return f"edit: {', '.join(path.rpartition('.')[2].replace('_', ' ') for path in paths)}"
        case "edit_entrant":
            changed = [name for name in ("name", "club", "team", "rating") if detail.HasField(name)]
            return f"edit {who}: {', '.join(changed + ['rating'] * detail.clear_rating)}"
        case "announce":
            return f"announce: {' '.join(detail.text.split())}"
        case "penalise":
            what = f"penalise by {detail.points:g}" if detail.points > 0 else f"give back {-detail.points:g}"
            return f"{what}: {who}"
        case "keep_apart":
            return "let two entrants meet again" if detail.lifted else "keep two entrants apart"
        case "add_organiser" | "remove_organiser":
            return f"{words}: {detail.name or detail.account_id}"
        case "answer_call":
            return f"answer call {detail.call_id}"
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
        "played": line.played if whole else line.played_in_all or line.played,
        "played_in_all": line.played_in_all,
        "penalty_points": line.penalty_points,
        "penalty": line.penalty_points or None,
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
