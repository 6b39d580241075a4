"""Serves results: one, a list, or a stream."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

from tablestream.api.store.v1.scoring_pb2 import LedgerEntry
from tablestream.api.v1 import scoring_pb2 as api
from tablestream.infra.load.long_work import sliced_map
from tablestream.infra.redis.locks import FailFastLock
from tablestream.scoring.domain import ratings, rows
from tablestream.scoring.domain.errors import ScoringReason
from tablestream.scoring.domain.places import leavers_in, scores_in
from tablestream.scoring.queries.names import Names
from tablestream.scoring.storage.epochs import Epochs
from tablestream.scoring.storage.feed import Feed, position_ahead
from tablestream.scoring.storage.index import Index
from tablestream.scoring.storage.ledger import BATCH
from tablestream.scoring.storage.pages import Lists, Page

_PROGRESS_EVERY = 200
"""A filtered stream tells its position after passing over so many entries, so that resuming it is quick."""


class Results:
    """Answers queries about results. All that it shows is public, whatever a match's rule on spectating."""

    def __init__(self, index: Index, lists: Lists, feed: Feed, names: Names, epochs: Epochs) -> None:
        self._epochs = epochs
        self._index = index
        self._lists = lists
        self._feed = feed
        self._names = names
        self._opening = FailFastLock()

    async def get(self, match_id: str, revision: int) -> api.RecordedResult:
        """Return a revision, or for 0 the latest."""
        positions = (await self._index.read([match_id])).revisions(match_id)
        if not positions:
            raise ScoringReason.RESULT_NOT_FOUND()
        if revision > len(positions):
            raise ScoringReason.RESULT_NOT_FOUND(f"The result's latest revision is {len(positions)}, not {revision}.")
        return (await self.shown(await self._index.ledger.at([positions[revision - 1]])))[0]

    async def of_player(self, player_id: str, title: str, size: int, token: str) -> api.ListResultsResponse:
        """Return a page of a player's history, in one title or, for "", in all."""
        return await self._listed(await self.history(player_id, title, size, token))

    async def history(self, player_id: str, title: str, size: int, token: str) -> Page:
        """Return the same as rows."""
        career = (await self._index.read(player_ids=[player_id])).career(player_id)
        titles = [part.title for part in career.titles if title in ("", part.title)]
        names = [rows.history(player_id, each, rated=rated) for each in titles for rated in (True, False)]
        return await self._lists.merged_page(names, f"{player_id} {title}", size, token)

    async def of_tournament(self, tournament_id: str, size: int, token: str) -> api.ListResultsResponse:
        """Return a page of a tournament's results."""
        return await self._listed(await self._lists.page(rows.tournament(tournament_id), size, token))

    async def of_app(self, app_id: str, titles: Sequence[str], size: int, token: str) -> api.ListResultsResponse:
        """Return a page of the results of an app's matches and users."""
        names = [rows.app_results(app_id, title) for title in titles]
        return await self._listed(await self._lists.merged_page(names, "".join(names), size, token))

    async def watch(
        self, after: int | None, title: str, tournament_id: str, known_epoch: int | None = None, app_id: str = ""
    ) -> AsyncGenerator[api.WatchResultsResponse]:
        """Yield every result after a position, or from now on. An empty filter lets all through."""
        async with self._opening:  # One at a time, so that connections don't grow with streams.
            end, epoch = await self._index.ledger.end(), await self._epochs.present()
            if after and known_epoch is not None and known_epoch != epoch:
                await self._epochs.check_shared(known_epoch, after)
        told = end if after is None else after
        if told > end:
            raise position_ahead(told, end)
        yield api.WatchResultsResponse(position=told, epoch=epoch)
        async with aclosing(self._batches(told, app_id)) as batches:
            async for entries, position in batches:
                wanted = [
                    entry
                    for entry in entries
                    if title in ("", entry.match.title or entry.recomputation.title)
                    and tournament_id in ("", entry.match.tournament_id)
                    and (not app_id or not entry.revision or app_id in rows.apps_of(entry))
                ]
                if wanted or position - told >= _PROGRESS_EVERY:
                    told = position
                    yield api.WatchResultsResponse(
                        results=await self.shown([each for each in wanted if each.revision]),
                        recomputations=[public_recomputation(each) for each in wanted if not each.revision],
                        position=told,
                        epoch=epoch,
                    )

    async def _batches(self, position: int, app_id: str) -> AsyncGenerator[tuple[list[LedgerEntry], int]]:
        """Yield entries, and the position that they reach. An app catches up by its list, past others' entries."""
        while app_id:
            async with self._opening:
                snapshot = await self._index.read()
                if not snapshot.covers_apps or snapshot.position <= position:
                    break
                start, lists = rows.position_row(position), (rows.app_entries(app_id), rows.RECOMPUTATION_ENTRIES)
                found = sorted([int(row) for name in lists for row in await self._lists.after(name, start, BATCH)])
                positions = [each for each in found[:BATCH] if each <= snapshot.position]
                entries = await self._index.ledger.at(positions)
            position = positions[-1] if len(positions) == BATCH else snapshot.position
            yield entries, position
            if len(positions) < BATCH:
                break
        async with aclosing(self._feed.after(position)) as batches:
            async for entries in batches:
                yield entries, entries[-1].position

    async def at_rows(self, page: Page) -> list[api.RecordedResult]:
        """Return the results that a page's rows point to."""
        return await self.shown(await self.entries_at(page))

    async def entries_at(self, page: Page) -> list[LedgerEntry]:
        """Return the same as the ledger has them."""
        return await self._index.ledger.at([rows.position_in(row) for row in page.rows])

    async def shown(self, entries: Sequence[LedgerEntry]) -> list[api.RecordedResult]:
        """Return entries as the API gives them, with names."""
        results = await sliced_map(_public, entries)
        await self._names.fill([seat for result in results for seat in result.seats])
        return results

    async def _listed(self, page: Page) -> api.ListResultsResponse:
        results = await self.at_rows(page)
        return api.ListResultsResponse(results=results, next_page_token=page.next_token, total_size=page.total)


def public_recomputation(entry: LedgerEntry) -> api.RatingsRecomputed:
    """Return what anybody may know of an entry that recomputed ratings."""
    made = entry.recomputation
    return api.RatingsRecomputed(
        position=entry.position, title=made.title, note=made.note, player_count=len(made.careers)
    )


def _public(entry: LedgerEntry) -> api.RecordedResult:
    """Return an entry's public fields. They are copied one by one, so that a new field is private by default."""
    match, result, leavers = entry.match, entry.result, leavers_in(entry)
    seats = [
        api.RecordedSeat(
            player_id=seat.player_id,
            bot_level=seat.bot_level,
            bot_account=seat.bot_account,
            occupancy=ending.occupancy,
            leaver=number in leavers,
            hinted=ending.hinted,
            decisions=ending.decisions if ending.HasField("decisions") else None,
            held_up=ending.held_up,
            annulled=number in entry.annulled_seats,
        )
        for number, (seat, ending) in enumerate(zip(match.seats, result.endings, strict=True))
    ]
    for seat, change in zip(seats, entry.skill_changes, strict=False):
        seat.rating_before.CopyFrom(ratings.shown(change.before))
        seat.rating_after.CopyFrom(ratings.shown(change.after))
    return api.RecordedResult(
        match_id=match.id,
        title=match.title,
        position=entry.position,
        revision=entry.revision,
        seats=seats,
        scores=scores_in(entry),
        board_scores=result.scores,
        places=entry.places,
        winners=entry.winners,
        board_places=result.places,
        end_reason=result.end_reason,
        outcome=result.outcome,
        start_time=match.create_time,
        end_time=result.end_time,
        options=match.options,
        tournament_id=match.tournament_id,
        rated=bool(entry.skill_changes),
        seed_chosen=match.seed_chosen,
        forked=match.HasField("fork"),
        correction=entry.correction.note if entry.HasField("correction") else None,
    )
