"""Keeps reports of chat for 31 days, and lists them for those who answer for them."""

import time

from tablestream.api.v1.app_events_pb2 import AppEvent
from tablestream.api.v1.moderation_pb2 import Report, ReportResolution
from tablestream.infra.app_events import EventType, outbox_entry
from tablestream.infra.chat.history import KEPT_SECONDS
from tablestream.infra.eventlog.streams import FIELD
from tablestream.infra.redis import published
from tablestream.infra.redis.store import Script, Store
from tablestream.moderation.errors import ModerationReason
from tablestream.moderation.settings import ModerationSettings
from tablestream.moderation.storage import keys

_REPORT = Script(__file__, "report.lua")
_RESOLVE = Script(__file__, "resolve.lua")
_BLANK = Script(__file__, "blank_reports.lua")
_RESOLVED_BY = b"resolved:"
_BLANKED_AT_ONCE = 500


def _member(time_ms: int, report_id: str = "") -> str:
    return f"{time_ms:015d} {report_id}"


def _oldest_kept() -> str:
    return _member(int((time.time() - KEPT_SECONDS) * 1000))


def cursor_of(report: Report) -> str:
    """Return a report's place in every index."""
    return _member(report.create_time.ToMilliseconds(), report.id)


def for_reporter(report: Report) -> Report:
    """Take out of a report who has it, and what they have made of it."""
    report.ClearField("app_ids")
    report.ClearField("resolutions")
    return report


class Reports:
    """A moderator is an app's id, or `OPERATORS`. A report's texts are fields of their own, so each can be erased."""

    def __init__(self, store: Store, settings: ModerationSettings) -> None:
        self._store = store
        self._limits = {b"player": settings.max_reports_per_player, b"app": settings.max_reports}

    async def add(self, report: Report, reporters_app_id: str) -> None:
        """Store a report and post `chat.reported` to its apps, unless one with its id is there."""
        store, author_id = self._store, report.message.player_id
        bare = Report()
        bare.CopyFrom(report)
        bare.reason = bare.message.text = ""
        events = [
            AppEvent(
                type=EventType.CHAT_REPORTED,
                app_id=app_id,
                title=report.title,
                match_id=report.match_id,
                report_id=report.id,
            )
            for app_id in report.app_ids
        ]
        moderators = (keys.OPERATORS, *report.app_ids)
        names = [
            keys.report(store, report.id),
            published.app_outbox(store, "moderation"),
            keys.erased(store, author_id),
            keys.erased(store, report.reporter_id),
            keys.reports_by(store, report.reporter_id),
            keys.reports_from(store, reporters_app_id),
            *(keys.inbox(store, each, open_only=open_only) for each in moderators for open_only in (False, True)),
            keys.reports_of(store, author_id),
        ]
        content = (bare.SerializeToString(), report.message.text, report.reason)
        keeping = (cursor_of(report), _oldest_kept(), KEPT_SECONDS, self._limits[b"player"], self._limits[b"app"])
        refused = await store.run(_REPORT, names, (*content, *keeping, FIELD, outbox_entry(events)))
        if refused == b"erased":
            raise ModerationReason.MESSAGE_NOT_FOUND()
        if refused:
            limit, many = self._limits[refused], "An app's users" if reporters_app_id else "This server's own players"
            who = "A player" if refused == b"player" else many
            raise ModerationReason.TOO_MANY_REPORTS(f"{who} may make at most {limit} reports in 31 days.", limit=limit)

    async def find(self, report_id: str) -> Report | None:
        """Return a report, whole."""
        return next(iter(await self._read([report_id])), None)

    async def resolve(self, report: Report, resolution: ReportResolution) -> None:
        """Take a report off a moderator's open list."""
        moderator = resolution.app_id or keys.OPERATORS
        names = [keys.report(self._store, report.id), keys.inbox(self._store, moderator, open_only=True)]
        arguments = (_RESOLVED_BY + moderator.encode(), resolution.SerializeToString(), cursor_of(report))
        await self._store.run(_RESOLVE, names, arguments)

    async def before(self, moderator: str, cursor: str, count: int, *, open_only: bool) -> list[Report]:
        """Return a moderator's next reports, newest first."""
        return await self._read(await self._ids(keys.inbox(self._store, moderator, open_only=open_only), cursor, count))

    async def made_by(self, player_id: str) -> list[Report]:
        """Return the reports that a player has made, newest first."""
        return await self._read(await self._ids(keys.reports_by(self._store, player_id)))

    async def erase(self, player_id: str) -> None:
        """Remove the copies of a player's messages, and the reasons that they gave."""
        for index, field in ((keys.reports_of, "text"), (keys.reports_by, "reason")):
            members = await self._store.redis.zrange(index(self._store, player_id), 0, -1)
            names = [keys.report(self._store, member.split()[1].decode()) for member in members]
            for start in range(0, len(names), _BLANKED_AT_ONCE):
                await self._store.run(_BLANK, names[start : start + _BLANKED_AT_ONCE], [field])

    async def _ids(self, index: str, cursor: str = "", count: int = -1) -> list[str]:
        newest = f"({cursor}" if cursor else "+"
        members = await self._store.redis.zrevrangebylex(index, newest, f"[{_oldest_kept()}", 0, count)
        return [member.split()[1].decode() for member in members]

    async def _read(self, report_ids: list[str]) -> list[Report]:
        async with self._store.redis.pipeline(transaction=False) as pipeline:
            for report_id in report_ids:
                pipeline.hgetall(keys.report(self._store, report_id))
            return [_joined(fields) for fields in await pipeline.execute() if fields]


def _joined(fields: dict[bytes, bytes]) -> Report:
    report = Report.FromString(fields[b"report"])
    report.message.text, report.reason = fields.get(b"text", b"").decode(), fields.get(b"reason", b"").decode()
    report.resolutions.extend(
        ReportResolution.FromString(value) for name, value in sorted(fields.items()) if name.startswith(_RESOLVED_BY)
    )
    return report
