"""The methods that take reports of chat, and show them to those who answer for it."""

import time

from tablestream.api.v1 import moderation_pb2 as api
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.auth.rate_limits import RateLimit
from tablestream.infra.errors import invalid
from tablestream.infra.eventlog.idempotency import digest
from tablestream.infra.eventlog.paging import check_page_size, cursor_in, token_for
from tablestream.infra.fields import check_id, check_text
from tablestream.infra.match_setup import known_title
from tablestream.infra.platform import Platform
from tablestream.infra.ports import Players
from tablestream.infra.rpc.handlers import rpc
from tablestream.moderation.chat_methods import readable_chat
from tablestream.moderation.errors import ModerationReason
from tablestream.moderation.settings import ModerationSettings
from tablestream.moderation.storage.keys import moderator_of
from tablestream.moderation.storage.reports import Reports, cursor_of, for_reporter
from tablestream.rules.splicing import time_fields

MAX_REASON_CHARACTERS = 500

_BURST = 10


def _shown(report: api.Report, caller: Caller) -> api.Report:
    """An app learns nothing of the other apps that have the report."""
    if caller.role is Role.APP:
        own = [each for each in report.resolutions if each.app_id == caller.subject]
        for_reporter(report).resolutions.extend(own)
    return report


class ReportMethods:
    """Implements the methods of `ModerationService` for reports."""

    def __init__(self, platform: Platform, settings: ModerationSettings, players: Players, reports: Reports) -> None:
        self._platform = platform
        self._players = players
        self._reports = reports
        self._limit = RateLimit(platform.store, "reports", settings.reports_per_hour / 3600, _BURST)

    @rpc(Role.PLAYER, Role.APP)
    async def report_chat_message(
        self, request: api.ReportChatMessageRequest, caller: Caller
    ) -> api.ReportChatMessageResponse:
        title_id, match_id = known_title(request.title).id, check_id("match_id", request.match_id)
        message_id = check_id("message_id", request.message_id)
        reason = request.reason.strip() and check_text("reason", request.reason, MAX_REASON_CHARACTERS)
        reporter = await self._players.acting(caller, request.player_id)
        report_id = f"r_{digest(reporter.id, title_id, match_id, message_id).hex()[:24]}"
        if (report := await self._reports.find(report_id)) is None:
            match, messages = await readable_chat(self._platform, caller, reporter.id, title_id, match_id)
            if (message := next((each for each in messages if each.id == message_id), None)) is None:
                raise ModerationReason.MESSAGE_NOT_FOUND()
            if message.player_id == reporter.id:
                raise invalid("message_id", "must be of somebody else's message")
            await self._limit.take(reporter.id)
            people = [reporter, *(await self._players.find([message.player_id])).values()]
            report = api.Report(
                id=report_id,
                title=title_id,
                match_id=match_id,
                message=message,
                reporter_id=reporter.id,
                reason=reason,
                create_time=time_fields(int(time.time() * 1000)),
                app_ids=sorted({match.app_id, *(each.app_id for each in people)} - {""}),
            )
            await self._reports.add(report, reporter.app_id)
        return api.ReportChatMessageResponse(report=for_reporter(report))

    @rpc(Role.APP, Role.OPERATOR)
    async def get_report(self, request: api.GetReportRequest, caller: Caller) -> api.GetReportResponse:
        return api.GetReportResponse(report=_shown(await self._get(request.report_id, caller), caller))

    @rpc(Role.APP, Role.OPERATOR)
    async def list_reports(self, request: api.ListReportsRequest, caller: Caller) -> api.ListReportsResponse:
        size = check_page_size(request.page_size, self._platform.settings.max_page_size)
        moderator = moderator_of(caller)
        scope = f"reports {moderator} {request.open_only}"
        cursor = cursor_in(request.page_token, scope)
        found = await self._reports.before(moderator, cursor, size + 1, open_only=request.open_only)
        token = token_for(cursor_of(found[size - 1]), scope) if len(found) > size else ""
        return api.ListReportsResponse(reports=[_shown(each, caller) for each in found[:size]], next_page_token=token)

    @rpc(Role.APP, Role.OPERATOR)
    async def resolve_report(self, request: api.ResolveReportRequest, caller: Caller) -> api.ResolveReportResponse:
        if request.outcome not in (api.REPORT_OUTCOME_UPHELD, api.REPORT_OUTCOME_DISMISSED):
            raise invalid("outcome", "must be REPORT_OUTCOME_UPHELD or REPORT_OUTCOME_DISMISSED")
        report, app_id = await self._get(request.report_id, caller), caller.subject if caller.role is Role.APP else ""
        if not any((each.app_id, each.outcome) == (app_id, request.outcome) for each in report.resolutions):
            now = time_fields(int(time.time() * 1000))
            await self._reports.resolve(report, api.ReportResolution(app_id=app_id, outcome=request.outcome, time=now))
            report = await self._get(report.id, caller)
        return api.ResolveReportResponse(report=_shown(report, caller))

    async def _get(self, report_id: str, caller: Caller) -> api.Report:
        report = await self._reports.find(check_id("report_id", report_id))
        if report is None or (caller.role is Role.APP and caller.subject not in report.app_ids):
            raise ModerationReason.REPORT_NOT_FOUND()
        return report
