"""Reports of chat."""

from tablestream.api.v1.moderation_pb2 import REPORT_OUTCOME_DISMISSED as DISMISSED
from tablestream.api.v1.moderation_pb2 import REPORT_OUTCOME_UPHELD as UPHELD
from tests.integration.moderation.scene import Scene
from tests.support.stack import refusal


async def test_a_report_has_the_true_message_and_goes_once_to_each_app_that_answers_for_it(scene):
    club = scene.club
    other, stranger = await club.account("APP"), await club.account("APP")
    reporter, message = await club.user(other, "di"), await scene.say(scene.ada, "rude")
    await reporter.MutePlayer(target_id=scene.ada.id)

    made = (await other.ReportChatMessage(**message, reason=" insult ", player_id=reporter.id)).report
    await scene.ada.RemoveChatMessage(**message)

    assert (await reporter.ReportChatMessage(**message)).report == made
    assert (made.message.text, made.message.player_id, made.reason) == ("rude", scene.ada.id, "insult")
    apps = (scene.site, scene.host, other)
    for app in apps:
        (event,) = await app.told("chat.reported")
        assert (event.match_id, "rude" in str(event)) == (scene.match.id, False)
        assert [(await app.GetReport(report_id=event.report_id)).report] == (await app.ListReports()).reports == [made]
    assert (await club.operator.GetReport(report_id=made.id)).report.app_ids == sorted(app.id for app in apps)
    assert (await stranger.ListReports()).reports == []
    assert (await refusal(stranger.ResolveReport(report_id=made.id, outcome=UPHELD))).reason == "REPORT_NOT_FOUND"
    assert (await refusal(scene.ada.GetReport(report_id=made.id))).reason == "ROLE_NOT_ALLOWED"
    redis = (await club.store()).redis
    lives = [await redis.ttl(key) for key in await club.keys("{moderation}:*report*")]
    assert {round(seconds / 86_400) for seconds in lives} == {31}


async def test_nobody_reports_what_they_couldnt_read(scene):
    await scene.new_match(spectating={"delay": "3600s"})
    plan, aside = await scene.say(scene.ada, "my plan"), await scene.say(scene.cy, "aside")

    for reporter, message in ((scene.cy, plan), (scene.bo, aside), (scene.bo, {**plan, "message_id": "forged"})):
        assert (await refusal(reporter.ReportChatMessage(**message))).reason == "MESSAGE_NOT_FOUND"
    assert (await refusal(scene.ada.ReportChatMessage(**plan))).metadata["field"] == "message_id"
    for reason in ("x" * 501, "two\nlines"):
        assert (await refusal(scene.bo.ReportChatMessage(**plan, reason=reason))).metadata["field"] == "reason"
    await scene.new_match(sealed=True)
    sealed = await scene.say(scene.ada, "between us")
    assert (await refusal(scene.cy.ReportChatMessage(**sealed))).reason == "SPECTATING_FORBIDDEN"
    assert await scene.club.keys("{moderation}:*") == []


async def test_each_app_and_the_operators_resolve_a_report_for_themselves(scene):
    site, operator = scene.site, scene.club.operator
    ids = [(await scene.bo.ReportChatMessage(**await scene.say(scene.ada, text))).report.id for text in "abc"]

    async def listed(who, **fields):
        found, token = [], ""
        while True:
            page = await who.ListReports(page_size=2, page_token=token, **fields)
            found, token = [*found, *(each.id for each in page.reports)], page.next_page_token
            if not token:
                return found

    resolved = await site.ResolveReport(report_id=ids[1], outcome=DISMISSED)

    assert await site.ResolveReport(report_id=ids[1], outcome=DISMISSED) == resolved
    assert await listed(site, open_only=True) == [ids[2], ids[0]]
    assert await listed(site) == await listed(operator, open_only=True) == ids[::-1]
    both = (await operator.ResolveReport(report_id=ids[1], outcome=UPHELD)).report.resolutions
    assert {each.app_id: each.outcome for each in both} == {site.id: DISMISSED, "": UPHELD}
    assert (await site.GetReport(report_id=ids[1])).report == resolved.report
    assert (await refusal(site.ResolveReport(report_id=ids[0]))).metadata["field"] == "outcome"


async def test_reports_are_limited_for_each_player_for_all_together_and_in_their_rate(club):
    scene = await Scene.open(club, max_reports_per_player=2, max_reports=3, reports_per_hour=0.01)
    first, second, third = [await scene.say(scene.ada, text) for text in "abc"]
    for reporter, message in ((scene.bo, first), (scene.bo, second), (scene.cy, first)):
        await reporter.ReportChatMessage(**message)

    own = [await refusal(scene.bo.ReportChatMessage(**third)) for _ in range(9)]
    shared = await refusal(scene.cy.ReportChatMessage(**third))

    assert [each.reason for each in own] == ["TOO_MANY_REPORTS"] * 8 + ["RATE_LIMITED"]
    assert (own[0].metadata["limit"], shared.reason, shared.metadata["limit"]) == ("2", "TOO_MANY_REPORTS", "3")


async def test_one_apps_users_cant_use_up_the_reports_of_others(club):
    scene = await Scene.open(club, max_reports=1)
    first, second = [await scene.say(scene.bo, text) for text in "ab"]
    await scene.ada.ReportChatMessage(**first)

    assert (await refusal(scene.ada.ReportChatMessage(**second))).reason == "TOO_MANY_REPORTS"
    for reporter in (scene.cy, await club.user(scene.host, "di")):
        await reporter.ReportChatMessage(**second)
    assert len((await club.operator.ListReports()).reports) == 3
