"""`transport.js` on its WebSocket, in real Chromium: refusals, tokens, silence, and where no socket can be opened."""

import pytest

from tablestream.engine.application.match_service import MatchService
from tablestream.gateway.sockets import PlaySockets
from tablestream.infra.auth.callers import Role
from tablestream.infra.errors import CommonReason
from tests.support.browser import Traffic, visiting, wait_until
from tests.support.refusing import refusing, unheard_of

# Starts a match whose bot never moves. `watch()` gathers versions, and `act()` gives a version or a refusal.
BEGIN = """async () => {
  const { Client, MATCHMAKING } = await import("/transport.js");
  const service = "tablestream.api.elgrande.v1.ElGrandeService";
  window.api = new Client();
  await api.register("Ana");
  const setup = { title: "elgrande", seatCount: 2, botCount: 1, options: { start_player: "0" } };
  const { matchId } = (await api.call(MATCHMAKING, "CreateTable", setup)).table;
  window.watch = () => {
    const { signal } = (window.watching = new AbortController());
    const versions = (window.versions = []);
    (async () => {
      for await (const { updates } of api.watchMatch(service, { matchId, afterVersion: 0 }, { signal })) {
        versions.push(...updates.map(({ version }) => version));
      }
    })().catch((error) => signal.aborted || Promise.reject(error));
  };
  const changes = ["ASKING_NEVER", "ASKING_ALWAYS"];
  window.act = (fields = { control: { preferences: { asking: changes.reverse()[1] } } }, client = api) =>
    client.act(service, { matchId, ...fields }).then(({ version }) => version, ({ code, reason }) => [code, reason]);
}"""


@pytest.fixture
def playing(stack, gateway):
    """Run `work(page, traffic)` in a page that has begun a match."""

    async def run(work):
        def begin(ana):
            ana.page.clock.install()
            traffic = Traffic().record(ana.page, "elgrande")
            ana.open("leaderboard").page.evaluate(BEGIN)
            work(ana.page, traffic)

        await stack.start("matchmaking", "scoring", "elgrande")
        await visiting(await gateway(), begin)

    return run


def has_seen(page, last):
    wait_until(page, lambda: page.evaluate("versions.at(-1)") == last)
    return page.evaluate("versions") == list(range(1, last + 1))


async def test_one_socket_lasts_through_refusals_and_new_tokens_until_it_is_silent_or_unused(
    stack, playing, monkeypatch
):
    refusals = refusing(monkeypatch, MatchService, "act")

    def work(page, traffic):
        first = stack.token(Role.PLAYER, page.evaluate("api.session.id"))
        page.evaluate("(token) => { api.session.token = token; watch() }", first)
        assert has_seen(page, 1)
        refusals.extend([CommonReason.CONTENDED(), CommonReason.OUTCOME_UNKNOWN(), unheard_of()])
        assert (page.evaluate("act()"), refusals) == (2, [])
        assert traffic.commands == [traffic.commands[0]] * 4
        assert page.evaluate("act({ control: { reclaim: {} } })") == ["failed_precondition", "CONTROL_NOT_APPLICABLE"]

        # The token falls due while the page only listens.
        page.evaluate(
            "const other = new api.constructor(api); api.session = { ...api.session, expireTime: null };"
            "act(undefined, other)"
        )
        wait_until(page, lambda: traffic.sent[-1]["token"])
        assert traffic.sent[-1]["token"] == page.evaluate("api.session.token") != first
        assert has_seen(page, 3)
        assert (len(traffic.sockets), len(traffic.calls)) == (1, 1)

        assert page.evaluate("act({ optoinIndex: 0 })") == ["invalid_argument", "MALFORMED_REQUEST"]
        page.clock.fast_forward(76_000)
        wait_until(page, lambda: [socket.is_closed() for socket in traffic.sockets] == [True, False])
        assert page.evaluate("act()") == 4
        assert has_seen(page, 4)

        page.evaluate("api.register('Bo')")
        assert page.evaluate("act()") == ["permission_denied", "NOT_SEATED"]
        wait_until(page, lambda: [socket.is_closed() for socket in traffic.sockets] == [True, True, False])
        page.evaluate("watching.abort()")
        wait_until(page, traffic.sockets[2].is_closed)

    await playing(work)


async def test_connect_takes_over_from_sockets_that_are_blocked_but_not_after_one_failure(playing, monkeypatch):
    blocks, check = [], PlaySockets.check
    monkeypatch.setattr(PlaySockets, "check", lambda *given: blocks.pop() if blocks else check(*given))
    block = (502, CommonReason.SERVICE_UNAVAILABLE())

    def work(page, traffic):
        blocks.append(block)
        page.evaluate("watch()")
        wait_until(page, lambda: len(traffic.sockets) == 3)  # The one that failed, the probe, and the one that stays.
        assert page.evaluate("act()") == 2
        assert has_seen(page, 2)
        assert 2 in [update["version"] for response in traffic.received for update in response["updates"]]

        blocks.extend([block] * 3)
        page.evaluate("watching.abort(); watch()")
        wait_until(page, lambda: len(traffic.sockets) == 5 and traffic.sockets[4].is_closed())
        assert page.evaluate("act()") == 3
        assert has_seen(page, 3)
        page.evaluate("watching.abort(); watch()")
        assert has_seen(page, 3)
        assert len(blocks) == 1

    await playing(work)
