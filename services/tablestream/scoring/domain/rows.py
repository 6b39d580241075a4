"""How leaderboards, halls and histories are spelled as rows of one sorted set.

A row is its list's name and then words with spaces between. The first word sorts the row, and gives its rank; the
last holds what is to be shown; any word between them breaks ties.
"""

from collections.abc import Mapping
from urllib.parse import urlencode

from tablestream.api.store.v1.scoring_pb2 import Lead, LedgerEntry, Skill, TitleCareer
from tablestream.api.v1 import scoring_pb2
from tablestream.infra.result_policy import is_abandoned, team_category
from tablestream.scoring.domain.leads import REPORTED_FROM
from tablestream.scoring.domain.places import counts, scores_in
from tablestream.scoring.domain.ratings import ESTABLISHED_AFTER, hundredths

RECOMPUTATION_ENTRIES = "v "
"""The name of the list of the positions at which ratings were recomputed, oldest first."""


def leaderboard(title: str, *, established_only: bool) -> str:
    """Return a leaderboard's name."""
    return f"{'e' if established_only else 'l'} {title} "


def hall(title: str, category: int, seat_count: int, options: Mapping[str, str]) -> str:
    """Return the name of one list of a Hall of Fame."""
    return f"h {title} {category} {seat_count} ?{urlencode(sorted(options.items()))} "


def history(player_id: str, title: str, *, rated: bool) -> str:
    """Return the name of a part of a player's history. The rated part is also the rating curve."""
    return f"p {player_id} {title} {'r' if rated else 'u'} "


def tournament(tournament_id: str) -> str:
    """Return the name of a tournament's list of results."""
    return f"t {tournament_id} "


def recomputations(player_id: str, title: str) -> str:
    """Return the name of the other part of a rating curve: the times that the rating was worked out again."""
    return f"c {player_id} {title} "


def repeated_wins(title: str) -> str:
    """Return the name of the list of great leads."""
    return f"w {title} "


def of_app(app_id: str, name: str) -> str:
    """Return the name of an app's own copy of a list, or the same for a row. For no app it is the list itself."""
    return f"a {app_id} {name}" if app_id else name


def app_results(app_id: str, title: str) -> str:
    """Return the name of an app's list of results in a title."""
    return of_app(app_id, f"r {title} ")


def app_entries(app_id: str) -> str:
    """Return the name of the list of the positions of all an app's revisions, oldest first."""
    return of_app(app_id, "v ")


def position_row(position: int) -> str:
    """Return a row of that list, or of `RECOMPUTATION_ENTRIES`."""
    return f"{position:010d}"


def apps_of(entry: LedgerEntry) -> set[str]:
    """Return the apps that made a result's match or whose users played it."""
    return {entry.match.app_id, *(seat.app_id for seat in entry.match.seats)} - {""}


def rows_of_entry(entry: LedgerEntry) -> set[str]:
    """Return the rows by which apps' streams find an entry, so that they needn't read the ledger through."""
    lists = [RECOMPUTATION_ENTRIES] if entry.HasField("recomputation") else map(app_entries, apps_of(entry))
    return {name + position_row(entry.position) for name in lists}


def rows_of_result(entry: LedgerEntry) -> set[str]:
    """Return the histories' rows that point to a revision for as long as it is the latest."""
    match = entry.match
    players = {seat.player_id for seat in match.seats} - {""}
    lists = [history(player_id, match.title, rated=bool(entry.skill_changes)) for player_id in players]
    lists += (app_results(app_id, match.title) for app_id in apps_of(entry))
    if match.tournament_id:
        lists.append(tournament(match.tournament_id))
    return {f"{name}{_descending(entry.first_position)} {entry.position}" for name in lists}


def rows_of_team(entry: LedgerEntry) -> set[str]:
    """Return a revision's rows in the Hall of Fame and in its players' apps' copies, if it has any."""
    match, result = entry.match, entry.result
    # A team that everybody left has none, unless Tablestream 0.1 stored its result.
    if not (entry.cooperative and counts(entry)) or (
        result.counted_places and is_abandoned(result, entry.pardoned_seats)
    ):
        return set()
    name = hall(match.title, hall_category(entry), len(match.seats), entry.hall_options)
    merit = f"{_descending(scores_in(entry)[0])}{'a' if entry.winners else 'b'}"
    row = f"{name}{merit} {entry.first_position:010d} {entry.position}"
    return {row, *(of_app(seat.app_id, row) for seat in match.seats)}


def recomputation_row(player_id: str, entry: LedgerEntry, skill: Skill) -> str:
    """Return a point of a rating curve. It holds all that is shown, since its entry is large."""
    shown = f"{skill.mu!r},{skill.sigma!r},{skill.match_count},{entry.recomputation.note.time.seconds}"
    return f"{recomputations(player_id, entry.recomputation.title)}{_descending(entry.position)} {shown}"


def recomputation_in(row: str) -> tuple[Skill, int] | None:
    """Return the skill and the time in such a row, or None if the row is a result's."""
    if "," not in row:
        return None
    mu, sigma, match_count, time = row.rpartition(" ")[2].split(",")
    return Skill(mu=float(mu), sigma=float(sigma), match_count=int(match_count)), int(time)


def rows_of_leads(player_id: str, career: TitleCareer) -> set[str]:
    """Return a player's rows in the list of great leads."""
    return {
        f"{repeated_wins(career.title)}{_descending(round(lead.size * 100))} {player_id} {lead.opponent_id} "
        f"{lead.size:.2f},{lead.time},{lead.wins},{lead.losses}"
        for lead in career.leads
        if lead.size >= REPORTED_FROM
    }


def lead_in(row: str) -> tuple[str, Lead]:
    """Return such a row's player and their lead."""
    _, player_id, opponent_id, shown = row.split(" ")
    size, time, wins, losses = shown.split(",")
    return player_id, Lead(
        opponent_id=opponent_id, size=float(size), time=int(time), wins=int(wins), losses=int(losses)
    )


def position_in(row: str) -> int:
    """Return the position that a result's row points to."""
    return int(row.rpartition(" ")[2])


def rating_row(player_id: str, career: TitleCareer) -> str:
    """Return a player's row, without its leaderboard's name."""
    skill = career.skill
    shown = f"{skill.mu!r},{skill.sigma!r},{skill.match_count},{career.bot_account:d}"
    return f"{_descending(hundredths(skill))} {player_id} {shown}"


def rows_of_rating(player_id: str, career: TitleCareer, app_id: str) -> set[str]:
    """Return a player's rows on a title's leaderboards, and on those of their app."""
    if not career.HasField("skill"):
        return set()
    kinds = {False, career.skill.match_count >= ESTABLISHED_AFTER}
    public = {leaderboard(career.title, established_only=kind) + rating_row(player_id, career) for kind in kinds}
    return public | {of_app(app_id, row) for row in public}


def rating_in(row: str) -> tuple[str, Skill, bool]:
    """Return a leaderboard row's player, their skill, and whether they are a bot account."""
    _, player_id, shown = row.split(" ")
    mu, sigma, match_count, bot_account = shown.split(",")
    return player_id, Skill(mu=float(mu), sigma=float(sigma), match_count=int(match_count)), bot_account == "1"


def hall_category(entry: LedgerEntry) -> scoring_pb2.HallCategory.ValueType:
    """Return with which other teams a team is compared."""
    return team_category(entry.match, entry.result.endings)


def _descending(number: int) -> str:
    """Return text that sorts the highest 32-bit number first."""
    return f"{2**31 - 1 - number:08x}"
