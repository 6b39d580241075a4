"""The page and its transport, in real Chromium, do with each refusal what its table says."""

import pytest
from playwright.sync_api import expect

from tablestream.infra.auth.callers import Role
from tablestream.infra.errors import RETRY_AFTER, CommonReason, Retry
from tablestream.matchmaking.accounts.servicer import AccountMethods
from tablestream.matchmaking.tables.servicer import TableMethods
from tablestream.tournaments.domain.errors import TournamentReason
from tablestream.tournaments.transport.servicer import TournamentServicer
from tests.support.browser import visiting
from tests.support.refusing import REASONS, refusing, unheard_of

# With a fixed token, so that no refusal is repeated for the sake of a fresh one.
OUTCOME = """async ([token, method, request]) => {
  const { Client, MATCHMAKING } = await import("/transport.js");
  const api = new Client({ session: { token } });
  return api.call(MATCHMAKING, method, request).then(() => "done", (error) => error.reason);
}"""


async def test_a_visitor_gets_into_a_busy_tournament(stack, gateway, monkeypatch):
    refusals = refusing(monkeypatch, TournamentServicer, "enter_tournament")
    await stack.start("matchmaking", "scoring")
    http = await gateway()
    cup = {"name": "Cup", "title": "elgrande", "format": {"stages": [{"kind": "STAGE_KIND_SWISS", "tableSize": 4}]}}
    path = "/tablestream.api.v1.TournamentService/CreateTournament"
    created = await http.post(path, json={"tournament": cup}, headers=stack.headers(Role.OPERATOR))

    def enter(ana):
        ana.open(f"tournament/{created.json()['tournament']['id']}")
        ana.page.get_by_label("Your name").fill("Ana")
        ana.press("Enter")
        expect(ana.page.get_by_text("You are entered as")).to_contain_text("Ana")

    refusals += [TournamentReason.TOURNAMENT_BUSY() for _ in range(3)] + [unheard_of()]
    await visiting(http, enter)
    assert refusals == []


async def test_signing_in_is_repeated_after_overload_unless_the_wait_is_long(stack, gateway, monkeypatch):
    refusals = refusing(monkeypatch, AccountMethods, "register_player", "refresh_token")
    await stack.start("matchmaking")
    attempt = """async (method) => {
      const { Client } = await import("/transport.js");
      const api = (globalThis.api ??= new Client());
      return api[method](api.session?.credential ?? "Ana").then(() => "done", (error) => error.reason);
    }"""

    def sign_in(ana):
        ana.open()
        for method in ("register", "signIn"):
            refusals.extend(why(**{RETRY_AFTER: 1}) for why in (CommonReason.RATE_LIMITED, CommonReason.CONTENDED))
            assert (ana.page.evaluate(attempt, method), refusals) == ("done", [])
        refusals.append(CommonReason.RATE_LIMITED(**{RETRY_AFTER: 3_600_000}))
        assert ana.page.evaluate(attempt, "register") == "RATE_LIMITED"

    await visiting(await gateway(), sign_in)


@pytest.mark.timeout(300)
async def test_every_reason_is_retried_or_thrown_as_its_row_says(stack, gateway, monkeypatch):
    refusals = refusing(monkeypatch, TableMethods, "close_table", "clear_seat")
    await stack.start("matchmaking")

    def walk(ana):
        token = ana.open().call("v1.MatchmakingService", "RegisterPlayer", {"displayName": "Ana"})["token"]
        ana.page.evaluate("async (token) => (await import('/session.js')).api.keep({ token })", token)
        table = ana.call("v1.MatchmakingService", "CreateTable", {"title": "elgrande", "seatCount": 3})["table"]
        for method, repeated_after in (("ClearSeat", {Retry.SAME}), ("CloseTable", {Retry.SAME, Retry.IF_IDEMPOTENT})):
            for reason in REASONS:
                refusals.append(reason())
                outcome = ana.page.evaluate(OUTCOME, [token, method, {"tableId": table["id"]}])
                assert (outcome, refusals) == ("done" if reason.retry in repeated_after else reason.name, []), method

    await visiting(await gateway(), walk)
