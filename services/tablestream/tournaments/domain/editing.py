"""Decides on an organiser's changes to a tournament's own facts, and to an entrant's details."""

import math
import re

from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1.tournament_format_pb2 import TournamentFormat, TournamentStage
from tablestream.api.v1.tournament_pb2 import OrganiserAct as Act
from tablestream.infra.errors import invalid
from tablestream.infra.fields import check_text
from tablestream.infra.match_setup import known_title
from tablestream.tournaments.domain import creation, entry
from tablestream.tournaments.domain.change import Change
from tablestream.tournaments.domain.competition import Entrant
from tablestream.tournaments.domain.errors import TournamentReason
from tablestream.tournaments.domain.formats import complete_format
from tablestream.tournaments.domain.names import MAX_NAME, name_key
from tablestream.tournaments.domain.state import State, copy_field

MAX_EDITS = 200

_WORDS = ("name", "description", "time_zone")
_FIELDS = (
    *_WORDS,
    "format",
    "roster_only",
    "entry_requirements",
    "max_entrants",
    "last_entry_round",
    "check_in_required",
    "check_in_time",
    "round_start_times",
    "manual_rounds",
)
_PARTS = {
    "format": tuple(TournamentFormat.DESCRIPTOR.fields_by_name),
    "entry_requirements": tuple(pb.EntryRequirements.DESCRIPTOR.fields_by_name),
}
_FIXED_AT_THE_START = ("points", "bye_points", "tie_breaks", "options", "rated")
"""Changing these parts of the format would change what the rounds so far were worth."""


def edit(change: Change, wanted: Act.Edit, most: int) -> None:
    """Change a tournament, and leave in `wanted` only what did change. `most` is the server's limit on entrants."""
    state, before = change.state, change.state.setup
    # One who sends JSON is likely to spell the fields as it does.
    wanted.fields[:] = [re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", path[:60]) for path in wanted.fields]
    after = _edited(before, wanted)
    if set(wanted.fields) - set(_WORDS):
        change.refuse_if_over()
    _complete(change, after, most)
    fields = [name for name in _FIELDS if _differs(name, before, after)]
    if fields and state.act_counts["edit"] >= MAX_EDITS:
        raise TournamentReason.TOO_MANY_CHANGES(f"A tournament can be edited {MAX_EDITS} times.", limit=MAX_EDITS)
    wanted.Clear()
    if not fields:
        return
    stored = change.add(edited={"fields": fields}).edited.tournament
    for name in fields:
        copy_field(name, after, stored)
        parts = [part for part in _PARTS.get(name, ()) if _differs(part, getattr(before, name), getattr(after, name))]
        for path in [f"{name}.{part}" for part in parts] or [name]:
            _copy_path(path, after, wanted.tournament)
            wanted.fields.append(path)


def edit_entrant(change: Change, act: Act) -> None:
    """Change an entrant's details. The record keeps no words, so that a wrong name doesn't stay in public."""
    state, wanted = change.state, act.edit_entrant
    entrant = state.entrant(wanted.entrant_id)
    if not math.isfinite(wanted.rating) or (wanted.HasField("rating") and wanted.clear_rating):
        raise invalid("act.edit_entrant.rating", "must be a number, and left out with `clear_rating`")
    if len(wanted.ListFields()) == 1:
        raise invalid("act.edit_entrant", "must give a name, a club, a team or a rating")
    edited = Act.EditEntrant(entrant_id=entrant.id, clear_rating=wanted.clear_rating and entrant.rating is not None)
    if wanted.HasField("rating") and wanted.rating != entrant.rating:
        edited.rating = wanted.rating
    if wanted.HasField("name") and (name := check_text("act.edit_entrant.name", wanted.name, MAX_NAME)) != entrant.name:
        if state.by_name.get(name_key(name), entrant.id) != entrant.id:
            raise TournamentReason.DUPLICATE_ENTRANT(f"{name!r} is in the tournament already.")
        edited.name = name
    club = wanted.club and check_text("act.edit_entrant.club", wanted.club, MAX_NAME)
    if wanted.HasField("club") and club != entrant.club:
        edited.club = club
    team = entry.team_meant(state, wanted.team and check_text("act.edit_entrant.team", wanted.team, MAX_NAME))
    if wanted.HasField("team") and name_key(team) != name_key(entrant.team):
        _check_move(change, entrant, team)
        edited.team = team
    if len(edited.ListFields()) > 1:
        change.add(entrant_edited=edited)
    wanted.CopyFrom(edited)
    for field in ("name", "club", "team"):
        if wanted.HasField(field):
            setattr(wanted, field, "")


def _check_move(change: Change, entrant: Entrant, team: str) -> None:
    state = change.state
    change.refuse_if_over()
    if not state.competition.team_size:
        raise invalid("act.edit_entrant.team", "must be left out, since this tournament has no teams")
    if state.has_been_seated(entrant.id):
        raise TournamentReason.ALREADY_PLAYED("They have played for their team. Withdraw them, and add a substitute.")
    entry.check_teams(state, [team])


def _edited(before: pb.Tournament, wanted: Act.Edit) -> pb.Tournament:
    """Return the tournament as it was asked for, unchecked."""
    if not wanted.fields:
        raise invalid("act.edit.fields", "must name what to change")
    after = pb.Tournament()
    after.CopyFrom(before)
    for path in dict.fromkeys(wanted.fields):
        name, dot, part = path.partition(".")
        if name not in _FIELDS or (dot and part not in _PARTS.get(name, ())):
            raise invalid("act.edit.fields", f"must not have {path[:40]!r}. These can be edited: {', '.join(_FIELDS)}")
        _copy_path(path, wanted.tournament, after)
    after.DiscardUnknownFields()
    if "check_in_required" in wanted.fields and not after.check_in_required and "check_in_time" not in wanted.fields:
        after.ClearField("check_in_time")
    return after


def _complete(change: Change, after: pb.Tournament, most: int) -> None:
    """Check what differs from the tournament as it is, and fill in its defaults."""
    state, before, title = change.state, change.state.setup, known_title(change.state.setup.title)
    if after.name != before.name:
        after.name = check_text("name", after.name, creation.MAX_TOURNAMENT_NAME)
    after.description = creation.check_paragraphs("description", after.description, creation.MAX_DESCRIPTION)
    if after.time_zone != before.time_zone:
        after.time_zone = creation.check_time_zone("time_zone", after.time_zone)
    if creation.check_requirements(title, after.entry_requirements) is None:
        after.ClearField("entry_requirements")
    if after.max_entrants != before.max_entrants:
        after.max_entrants, least = after.max_entrants or most, max(2, state.headcount.remaining)
        if not least <= after.max_entrants <= most:
            raise invalid("max_entrants", f"must be from {least} to {most}, with room for those who have entered")
    if after.format != before.format:
        if not after.format.stages:
            raise invalid("format.stages", "must not be empty")
        after.format.CopyFrom(complete_format(title, after.format))
        _check_format(state, after.format)
    after.check_in_required |= after.HasField("check_in_time")
    _keep_past_starts(change, after)
    creation.check_schedule(after, change.now, before, state.round_number)


def _keep_past_starts(change: Change, after: pb.Tournament) -> None:
    """Ignore the times that were given for rounds that have started. One that had none gets the time when it did."""
    state = change.state
    past, coming = state.setup.round_start_times[: state.round_number], after.round_start_times[state.round_number :]
    actual = [*(played.start_time for played in state.competition.rounds), change.now]
    missing = [Timestamp(seconds=start // 1000) for start in actual[len(past) : state.round_number] if coming]
    copy_field("round_start_times", pb.Tournament(round_start_times=[*past, *missing, *coming]), after)


def _check_format(state: State, form: TournamentFormat) -> None:
    old = state.setup.format
    for name in _FIXED_AT_THE_START if state.round_number else ():
        if _differs(name, old, form):
            raise TournamentReason.ALREADY_PLAYED(f"`format.{name}` can't be changed once round 1 has started.")
    for number, stage in enumerate(old.stages[: state.stages_begun]):
        if number >= len(form.stages) or _essence(form.stages[number]) != _essence(stage):
            raise TournamentReason.ALREADY_PLAYED(
                f"The stage {stage.name!r} has begun: only its time limit can change."
            )
    if form.stages[0].table_size != old.stages[0].table_size and any(state.teams.values()):
        raise invalid("format.stages", "must keep their `table_size`, since teams of that size have entered")
    if form.rated and not old.rated and state.by_player:  # Not turning up would lower ratings that they never staked.
        raise invalid("format.rated", "must not be turned on once players have entered")


def _essence(stage: TournamentStage) -> TournamentStage:
    """Return what is fixed once a stage has begun."""
    fixed = TournamentStage()
    fixed.CopyFrom(stage)
    fixed.ClearField("round_time_limit")
    if fixed.cut and not fixed.HasField("min_games"):  # Release 0.1.0 stored no default.
        fixed.min_games = 1
    return fixed


def _copy_path(path: str, source: pb.Tournament, target: pb.Tournament) -> None:
    name, _, part = path.partition(".")
    if part:
        copy_field(part, getattr(source, name), getattr(target, name))
    else:
        copy_field(name, source, target)


def _differs(name: str, one: Message, other: Message) -> bool:
    values = [[value for field, value in each.ListFields() if field.name == name] for each in (one, other)]
    return values[0] != values[1]
