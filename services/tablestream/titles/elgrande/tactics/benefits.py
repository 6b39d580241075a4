"""Compares two tables, and says in a sentence what a seat gains most by the change. It reads only public facts."""

from collections.abc import Iterator
from enum import Enum, auto

from tablestream.rules import Seat
from tablestream.titles.elgrande.board import Area
from tablestream.titles.elgrande.rules.scoring import area_score
from tablestream.titles.elgrande.rules.table import Table
from tablestream.titles.elgrande.text import phrases


class When(Enum):
    """How the move brings the change about."""

    NOW = auto()
    THIS_TURN = auto()
    BY_DISK = auto()
    BY_VETO = auto()
    """It prevents the opposite change."""


# Each has a sentence for each `When`, in their order.
_SCORES = (
    "It scores you {own}, and no opponent more than {most}.",
    "It lets you score {own} this turn, and no opponent more than {most}.",
    "",
    "",
)
_SCORES_ALONE = (
    "It scores you {own}, and your opponents nothing.",
    "It lets you score {own} this turn, and your opponents nothing.",
    "",
    "",
)
_LEADS = (
    "It takes the lead in {area}, which pays {new}.",
    "It lets you take the lead this turn in {area}, which pays {new}.",
    "Unless others dial it too, it takes the lead in {area}, which pays {new}.",
    "It keeps your lead in {area}, which pays {new}.",
)
_RAISES = (
    "It raises what {area} would pay you from {old} to {new}.",
    "It lets you raise what {area} would pay you from {old} to {new} this turn.",
    "Unless others dial it too, it raises what {area} would pay you from {old} to {new}.",
    "It keeps what {area} would pay you at {new}, instead of {old}.",
)
_CUTS = (
    "It cuts what {area} would pay {rival} from {old} to {new}.",
    "It lets you cut what {area} would pay {rival} from {old} to {new} this turn.",
    "Unless others dial it too, it cuts what {area} would pay {rival} from {old} to {new}.",
    "It keeps what {area} would pay {rival} at {new}, instead of {old}.",
)
_ADDS = (
    "It gives you {own} in {area}, where your strongest opponent has {most}.",
    "It lets you have {own} in {area} this turn, where your strongest opponent has {most}.",
    "It gives you {own} in {area}, where your strongest opponent now has {most}.",
    "It keeps you at {own} in {area}, where your strongest opponent has {most}.",
)
_THINS = (
    "It leaves {rival} with {theirs} in {area}, against your {own}.",
    "It lets you leave {rival} with {theirs} in {area} this turn, against your {own}.",
    "",
    "It holds {rival} to {theirs} in {area}, against your {own}.",
)
_BANISHES = (
    "It sends {count} of your opponents' caballeros to the province.",
    "It lets you send {count} of your opponents' caballeros to the province this turn.",
    "",
    "",
)
_RECRUITS = (
    "It brings your court to {court}.",
    "It lets you bring your court to {court} this turn.",
    "",
    "It keeps your court at {court}.",
)


def pay(table: Table, area: Area, seat: Seat) -> int:
    """Return what an area would pay a seat if it were scored now."""
    return area_score(table, area).points[seat]


def name(seat: Seat) -> str:
    """Return what stands for a seat's name in a sentence."""
    return f"{{{seat}}}"


def greatest_benefit(before: Table, after: Table, seat: Seat, when: When) -> str:
    """Return the sentence for the largest gain between two tables, or "" if there is none."""
    told = [
        (size, template.format(**values))
        for size, templates, values in _benefits(before, after, seat)
        if (template := templates[when.value - 1])
    ]
    return max(told, key=lambda each: each[0], default=(0, ""))[1]


def _benefits(before: Table, after: Table, seat: Seat) -> Iterator[tuple[float, tuple[str, ...], dict[str, object]]]:
    """Yield each gain with its rough size in points, its sentences and their parameters."""
    rivals = before.opponents(seat)
    scored = [new - old for old, new in zip(before.scores, after.scores, strict=True)]
    if scored[seat] > 0:
        most = max(scored[rival] for rival in rivals)
        size = 1.5 * scored[seat] - 0.5 * min(most, scored[seat])
        yield size, _SCORES if most else _SCORES_ALONE, {"own": scored[seat], "most": most}
    if (count := sum(after.provinces[rival] - before.provinces[rival] for rival in rivals)) > 0:
        yield 0.6 * count, _BANISHES, {"count": count}
    if (more := after.courts[seat] - before.courts[seat]) > 0:
        yield 0.5 * more, _RECRUITS, {"court": phrases.caballeros(after.courts[seat])}
    for area in Area:
        place = {"area": phrases.area(area)}
        old, new = area_score(before, area).points, area_score(after, area).points
        were, are = before.caballeros[area], after.caballeros[area]
        most = max(are[rival] for rival in rivals)
        if new[seat] > old[seat]:
            overtakes = are[seat] > most and were[seat] <= max(were[rival] for rival in rivals)
            values = {**place, "old": old[seat], "new": new[seat]}
            yield new[seat] - old[seat] + overtakes, _LEADS if overtakes else _RAISES, values
        if are[seat] > were[seat]:
            yield 0.1 * (are[seat] - were[seat]), _ADDS, {**place, "own": phrases.caballeros(are[seat]), "most": most}
        for rival in rivals:
            against = {**place, "rival": name(rival)}
            if new[rival] < old[rival]:
                yield 0.6 * (old[rival] - new[rival]), _CUTS, {**against, "old": old[rival], "new": new[rival]}
            if are[rival] < were[rival]:
                yield 0.05, _THINS, {**against, "theirs": phrases.caballeros(are[rival]), "own": are[seat]}
