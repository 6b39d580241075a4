"""Puts a series and its members into words."""

from cronsim import CronSim

from tablestream.api.v1 import series_pb2 as pb
from tablestream.cli.series.lookup import own_name
from tablestream.cli.tournament import formatting, zones
from tablestream.rules.phrases import counted


def status(member: pb.SeriesMember) -> str:
    """Return a member's status."""
    return pb.SeriesMemberStatus.Name(member.status).removeprefix("SERIES_MEMBER_STATUS_").lower()


def standing(member: pb.SeriesMember, series: pb.Series) -> str:
    """Return how a member stands, as a sentence."""
    return f"{own_name(member)} is member #{member.id} of {series.name}: {status(member)}."


def progress(series: pb.Series) -> str:
    """Return how far a series has come."""
    return "ended" if series.ended else f"season {series.season}" if series.season else "not begun"


def organisers(series: pb.Series) -> str:
    """Return who may direct a series."""
    return (
        f"Organised by {', '.join(f'{each.name} ({each.id})' if each.name else each.id for each in series.organisers)}"
    )


def summary(series: pb.Series) -> list[str]:
    """Return all that there is to say of a series as a whole."""
    template, entry = series.template, "With a claim code" if series.template.roster_only else "Open to all"
    lines = [
        *template.description.splitlines(),
        f"{entry}. {counted(series.member_count, 'member')}, of at most {template.max_entrants}.",
        *_rules(series),
        *formatting.format_lines(template.format),
        organisers(series),
    ]
    if series.schedule:
        lines.append(f"{CronSim(series.schedule, series.create_time.ToDatetime()).explain()}, {series.time_zone} time")
    if series.HasField("next_start_time"):
        what = "Next season" if series.HasField("league") else "Next event to be made"
        lines.append(f"{what}: {formatting.local_time(series.next_start_time, zones.named(series.time_zone))}")
    head = f"{series.name} ({series.id}), {template.title}: {progress(series)}"
    return [head, *(f"  {line}" for line in (*lines, series.obstacle) if line)]


def _rules(series: pb.Series) -> list[str]:
    if series.HasField("league"):
        league = series.league
        return [
            f"A league with divisions of {league.division_size}, {league.promoted} up and {league.promoted} down. "
            f"A last one of under {league.min_division_size} is merged."
        ]
    rules = series.recurring
    best = f"the best {rules.best_results}" if rules.best_results else "all"
    extra = f", and {rules.attendance_points:g} for playing" if rules.attendance_points else ""
    check_in = f", and check-in {formatting.duration(rules.check_in_period)}" * rules.HasField("check_in_period")
    return [
        f"Seasons of {counted(rules.season_length, 'event')}. Of each player's results, {best} count.",
        f"Points by final rank: {', '.join(f'{each:g}' for each in rules.points)}{extra}",
        f"Sign-up opens {formatting.duration(rules.lead_time)} before the start{check_in}",
    ]


def act(done: pb.SeriesAct, names: dict[int, str]) -> str:
    """Return what an organiser did. `names` has the members' names by their ids."""
    member, account = names.get(done.member_id, f"#{done.member_id}"), done.co_organiser.name or done.co_organiser.id
    sentences = {
        "create": "created the series",
        "edit": f"edited {', '.join(done.fields)}",
        "start_next": f"made event or season {done.number}",
        "end": "ended the series",
        "add_members": f"added {member}" + (f" and {done.number - 1} more" if done.number > 1 else ""),
        "remove": f"removed {member}",
        "reinstate": f"reinstated {member}",
        "reissue_code": f"issued a new code for {member}",
        "edit_member": f"edited the details of {member}",
        "add_organiser": f"made {account} a co-organiser",
        "remove_organiser": f"removed {account} as a co-organiser",
    }
    return sentences.get(done.kind, done.kind)
