"""Serves the Hall of Fame of a co-operative title."""

from itertools import product

from tablestream.api.v1 import scoring_pb2 as api
from tablestream.infra.errors import CommonReason, invalid
from tablestream.infra.match_setup import recorded_options
from tablestream.rules import BadSetup
from tablestream.rules.title import Title
from tablestream.scoring.domain import rows
from tablestream.scoring.domain.errors import ScoringReason
from tablestream.scoring.domain.reports import hall_options
from tablestream.scoring.queries.results import Results
from tablestream.scoring.storage.pages import Lists

_CATEGORIES = (api.HALL_CATEGORY_STANDARD, api.HALL_CATEGORY_WITH_BOTS, api.HALL_CATEGORY_CHOSEN_SEED)


class HallOfFame:
    """Serves the Hall of Fame.

    It has a list for each number of players, each category, and each value of the options marked `ranks_apart`.
    """

    def __init__(self, lists: Lists, results: Results) -> None:
        self._lists = lists
        self._results = results

    async def halls(self, title: Title, app_id: str) -> list[api.Hall]:
        """Return the lists that hold a team."""
        _check_cooperative(title)
        choices = [[(o.name, choice) for choice in o.choices] for o in title.traits.options if o.ranks_apart]
        halls = [
            api.Hall(options=recorded_options(title.traits, dict(options)), seat_count=seat_count, category=category)
            for category, options, seat_count in product(_CATEGORIES, product(*choices), title.traits.seat_counts)
        ]
        names = [_name(title, hall, app_id) for hall in halls]
        for hall, length in zip(halls, await self._lists.lengths(names), strict=True):
            hall.total_size = length
        return [hall for hall in halls if hall.total_size]

    async def page(self, title: Title, request: api.GetHallOfFameRequest, size: int) -> api.GetHallOfFameResponse:
        """Return a page of one list."""
        _check_cooperative(title)
        category = request.category or api.HALL_CATEGORY_STANDARD
        if category not in _CATEGORIES:
            raise invalid("category", "must be a `HallCategory`")
        try:
            chosen = title.traits.setup(request.seat_count, request.options).options
        except BadSetup as error:
            raise CommonReason.INVALID_SETUP(str(error)) from None
        options = {option.name: chosen[option.name] for option in title.traits.options if option.ranks_apart}
        hall = api.Hall(
            options=recorded_options(title.traits, options), seat_count=request.seat_count, category=category
        )
        page = await self._lists.page(_name(title, hall, request.app_id), size, request.page_token)
        hall.total_size = page.total
        entries = [
            api.HallEntry(
                rank=rank,
                match_id=result.match_id,
                team=result.seats,
                score=result.scores[0],
                won=bool(result.winners),
                outcome=result.outcome if result.scores == result.board_scores else "",  # Or it was the AI's.
                end_time=result.end_time,
            )
            for rank, result in zip(page.ranks, await self._results.at_rows(page), strict=True)
        ]
        return api.GetHallOfFameResponse(hall=hall, entries=entries, next_page_token=page.next_token)


def _name(title: Title, hall: api.Hall, app_id: str) -> str:
    name = rows.hall(title.id, hall.category, hall.seat_count, hall_options(title.traits, hall.options))
    return rows.of_app(app_id, name)


def _check_cooperative(title: Title) -> None:
    if not title.traits.cooperative:
        raise ScoringReason.NO_HALL_OF_FAME(f"{title.name} is competitive: it has a leaderboard, and no Hall of Fame.")
