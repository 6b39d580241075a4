"""`tablestream tournament edit`: changes a tournament, or one of its entrants."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import typer
from google.protobuf.timestamp_pb2 import Timestamp

from tablestream.api.v1 import tournament_format_pb2 as formats
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.cli.connection import Credential, Server
from tablestream.cli.options import AsJson, TitleOptions, check_text, in_panel
from tablestream.cli.output import print_json, say
from tablestream.cli.tournament import format_flags as flags
from tablestream.cli.tournament import formatting, parsing, zones
from tablestream.cli.tournament.format_flags import COUNT, COUNT_OR_0, entry_flag, stages_flag, time_flag
from tablestream.cli.tournament.lookup import Data, Reason, TournamentHandle, Which, as_organiser, opened, own_name
from tablestream.errors import PlainError
from tablestream.infra.match_setup import default_window_seconds

_ENTRANT = "An entrant"
_NONE = ("", "none")


def edit(
    which: Which,
    name: Annotated[str | None, typer.Option(help="The new name of the tournament, or of the --entrant.")] = None,
    description: Annotated[str | None, typer.Option(help="What entrants should know. '' removes it.")] = None,
    format_file: Annotated[Path | None, typer.Option("--format", help="Take the format from this JSON file.")] = None,
    option: TitleOptions = None,
    entrant: Annotated[str | None, in_panel(_ENTRANT, "Change this entrant, by name or number.")] = None,
    club: Annotated[str | None, in_panel(_ENTRANT, "Their club. '' removes it.")] = None,
    team: Annotated[str | None, in_panel(_ENTRANT, "Their team, until they have played.")] = None,
    rating: Annotated[str | None, in_panel(_ENTRANT, "Their rating, or none.")] = None,
    start: Annotated[list[str] | None, time_flag("When the next round starts. Repeat it for later ones.")] = None,
    round_number: Annotated[int | None, time_flag("The round that --start begins with.", "--round", **COUNT)] = None,
    postpone: Annotated[str | None, time_flag("Move all times that are to come by so much, as in 30m.")] = None,
    no_start: Annotated[bool, time_flag("Remove the start times that are to come.", "--no-start")] = False,
    time_zone: Annotated[str | None, time_flag("Where it is held, as in Europe/Berlin.", metavar="ZONE")] = None,
    manual: Annotated[bool | None, time_flag("Rounds with no start time wait for you.", "--manual/--automatic")] = None,
    time_limit: flags.TimeLimit = None,
    rest: flags.Break = None,
    turn: flags.Turn = None,
    bank: flags.Bank = None,
    heats: flags.Heats = None,
    simultaneous: flags.Simultaneous = None,
    round_robin: flags.RoundRobin = None,
    swiss: flags.Swiss = None,
    deals: flags.Deals = None,
    cut: flags.Cuts = None,
    no_cut: Annotated[bool, stages_flag("Remove the finals that haven't begun.", "--no-cut")] = False,
    min_games: flags.MinGames = None,
    table_size: flags.TableSize = None,
    min_table_size: flags.MinTableSize = None,
    allow_repeats: flags.AllowRepeats = None,
    clubs_apart: flags.ClubsApart = None,
    points: flags.Points = None,
    tie_breaks: flags.TieBreaks = None,
    rated: flags.Rated = None,
    leaver_share: flags.LeaverShare = None,
    roster_only: Annotated[bool | None, entry_flag("Sign-up needs a code.", "--roster-only/--open")] = None,
    check_in: Annotated[bool | None, entry_flag("Require check-in.", "--check-in/--no-check-in")] = None,
    check_in_from: Annotated[str | None, entry_flag("Require check-in, and open it at this time, or `now`.")] = None,
    max_entrants: Annotated[int | None, entry_flag("The most entrants. 0: the server's limit.", **COUNT_OR_0)] = None,
    last_entry_round: Annotated[
        int | None, entry_flag("Sign-up closes when this round starts. 0: as late as can be.", **COUNT_OR_0)
    ] = None,
    min_rating: Annotated[str | None, entry_flag("The lowest rating that may sign up, or none.")] = None,
    max_rating: Annotated[str | None, entry_flag("The highest, or none.")] = None,
    min_rated_matches: Annotated[int | None, entry_flag("Rated matches needed to sign up.", **COUNT_OR_0)] = None,
    no_bots: Annotated[bool | None, entry_flag("Keep bot accounts out.", "--no-bot-accounts/--bot-accounts")] = None,
    approval: Annotated[bool | None, entry_flag("You approve each sign-up.", "--approval/--no-approval")] = None,
    reason: Reason = "",
    as_json: AsJson = False,
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Change a tournament or an entrant. What you don't give stays, and so do the stages that have begun."""
    check_text(name=name, description=description, club=club, team=team)
    if entrant is None and (club, team, rating) != (None, None, None):
        raise PlainError("--club, --team and --rating are an entrant's. Say whose with --entrant.")
    if sum((bool(start), postpone is not None, no_start)) > 1 or (round_number and not start):
        raise PlainError("Give one of --start, --postpone and --no-start. --round goes with --start.")
    if cut and no_cut:
        raise PlainError("Give --cut or --no-cut, not both.")
    changes = flags.FormatFlags(
        heats=heats,
        simultaneous=simultaneous,
        round_robin=round_robin,
        swiss=swiss,
        deals=deals,
        cuts=[] if no_cut else cut or None,
        min_games=min_games,
        table_size=table_size,
        min_table_size=min_table_size,
        allow_repeats=allow_repeats,
        clubs_apart=clubs_apart,
        options=option or None,
        points=points or None,
        tie_breaks=tie_breaks,
        rated=rated,
        leaver_share=leaver_share,
        time_limit=time_limit,
        rest=rest,
        turn=turn,
        bank=bank,
    )
    values = _given(
        description=description,
        time_zone=time_zone and zones.named(time_zone).key,
        manual_rounds=manual,
        roster_only=roster_only,
        check_in_required=check_in if check_in_from is None else True,
        max_entrants=max_entrants,
        last_entry_round=last_entry_round,
    )
    required = _given(min_rated_matches=min_rated_matches, no_bot_accounts=no_bots, approval_required=approval)
    for field, typed in _given(min_rating=min_rating, max_rating=max_rating).items():
        required[field] = _rating(f"--{field.replace('_', '-')}", typed)
    new_format, new_times = format_file or changes != flags.FormatFlags(), start or postpone is not None or no_start
    if entrant is not None and (values or required or new_format or new_times):
        raise PlainError("With --entrant, give only --name, --club, --team and --rating.")
    if not (_given(name=name, club=club, team=team, rating=rating) or values or required or new_format or new_times):
        raise PlainError("Say what to change. `tablestream tournament edit --help` lists it all.")
    with opened(as_organiser(server, data, credential), which) as handle:
        if entrant is not None:
            _edit_entrant(handle, entrant, _given(name=name, club=club, team=team), rating, reason, as_json)
            return
        before, zone = handle.tournament, zones.of(handle.tournament, time_zone)
        values |= _given(name=name)
        if postpone is not None:
            values |= _postponed(before, postpone)
        elif new_times:
            values["round_start_times"] = _start_times(before, round_number, start or (), zone)
        if check_in_from is not None:
            at_once = check_in_from.strip().lower() == "now"
            values["check_in_time"] = None if at_once else parsing.timestamp("--check-in-from", check_in_from, zone)
        fields = [*values, *(f"entry_requirements.{field}" for field in required)]
        wanted = pb.Tournament(**values, entry_requirements=pb.EntryRequirements(**required))
        if new_format:
            wanted.format.CopyFrom(flags.read_format(format_file) if format_file else before.format)
            if turn is not None:
                _free_window(wanted.format)
            changes.apply(wanted.format, begun=before.stages_begun, keep_cuts=True)
            # Only the parts that differ are sent, so as not to undo what a co-organiser has just changed.
            parts = formats.TournamentFormat.DESCRIPTOR.fields_by_name
            fields += [f"format.{p}" for p in parts if _part(wanted.format, p) != _part(before.format, p)]
        after = handle.direct(reason, edit={"tournament": wanted, "fields": fields}) if fields else before
    if as_json:
        print_json(after)
    else:
        for line in formatting.summary(after, zones.of(after)):
            say(line)


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _part(form: formats.TournamentFormat, name: str) -> list[Any]:
    return [value for field, value in form.ListFields() if field.name == name]


def _rating(flag: str, typed: str) -> float | None:
    if typed.strip().lower() in _NONE:
        return None
    try:
        return float(typed)
    except ValueError:
        raise PlainError(f"Write {flag} as a number such as 1612.5, or none, not {typed[:40]!r}.") from None


def _free_window(form: formats.TournamentFormat) -> None:
    """Let a window that the server fitted to the old clock be fitted to the new one."""
    if form.clock.window.ToMilliseconds() == 1000 * default_window_seconds(form.clock):
        form.clock.ClearField("window")


def _start_times(
    before: pb.Tournament, first: int | None, typed: Sequence[str], zone: ZoneInfo | None
) -> list[Timestamp]:
    """Return the whole schedule with these times from a round on, or with no coming time if none was typed."""
    first, times = first or before.round + 1, _schedule(before)
    if first <= before.round:
        raise PlainError(f"Round {first} has started.")
    if first > len(times) + 1:
        raise PlainError(f"Round {len(times) + 1} has no start time, so round {first} can't have one.")
    given = [parsing.timestamp("--start", each, zone) for each in typed]
    times[first - 1 : first - 1 + len(given) if given else None] = given
    return times


def _postponed(before: pb.Tournament, typed: str) -> dict[str, Any]:
    delay, times, now = parsing.duration("--postpone", typed).ToTimedelta(), _schedule(before), Timestamp()
    if before.HasField("next_round_time"):  # It may follow from the break.
        times[before.round : before.round + 1] = [before.next_round_time]
    if len(times) <= before.round:
        raise PlainError("No round to come has a start time. Set one with --start.")
    times[before.round :] = [_later(each, delay) for each in times[before.round :]]
    now.GetCurrentTime()
    if before.check_in_time.seconds <= now.seconds:  # Check-in that has opened stays open.
        return {"round_start_times": times}
    return {"round_start_times": times, "check_in_time": _later(before.check_in_time, delay)}


def _later(time: Timestamp, delay: timedelta) -> Timestamp:
    return Timestamp(seconds=time.seconds + round(delay.total_seconds()))


def _schedule(tournament: pb.Tournament) -> list[Timestamp]:
    """Return the start times, with a stand-in, which the server ignores, for each past round that had none."""
    times = list(tournament.round_start_times)
    return times + [Timestamp()] * (tournament.round - len(times))


def _edit_entrant(
    handle: TournamentHandle, who: str, texts: dict[str, str], rating: str | None, reason: str, as_json: bool
) -> None:
    number = None if rating is None else _rating("--rating", rating)
    details = {**texts, "rating": number, "clear_rating": rating is not None and number is None}
    entrant = handle.act(reason, edit_entrant={"entrant_id": handle.entrant(who).id, **details}).entrant
    entrant.ClearField("claim_code")
    if as_json:
        print_json(entrant)
        return
    known = {"club": entrant.club, "team": entrant.team, "rating": entrant.HasField("rating") and f"{entrant.rating:g}"}
    say(", ".join([f"{own_name(entrant)} (#{entrant.id})", *(f"{what} {it}" for what, it in known.items() if it)]))
