"""Anonymous calls are counted by the browser's address, which the browser can't choose."""

import httpx
import pytest

from tablestream.api.v1 import matchmaking_pb2_grpc, tables_pb2
from tablestream.infra.auth.addresses import caller_address, vouch_for
from tablestream.infra.config.settings import ProxySettings
from tests.integration.gateway.wire import MATCHMAKING, info
from tests.support.stack import refusal

KEY = "k" * 32
ONE_CALL = {"calls_per_second": 0.001, "call_burst": 1}


async def call_from(http, address, forwarded=None):
    transport = httpx.AsyncHTTPTransport(local_address=address)
    async with httpx.AsyncClient(base_url=http.base_url, transport=transport, timeout=40) as client:
        headers = {"x-forwarded-for": forwarded, "x-gateway-client": f"0 {forwarded}"} if forwarded else {}
        try:
            return await client.post(f"{MATCHMAKING}/ListTitles", json={}, headers=headers)
        except httpx.ConnectError:
            if address == "127.0.0.1":
                raise
            pytest.skip("this system has only one loopback address")


@pytest.mark.parametrize(
    ("services", "own"), [({"gateway_key": KEY}, {"gateway_key": KEY}), ({"trusted_proxies": 1}, {})]
)
async def test_each_browser_has_its_own_limit_whatever_headers_it_sends(stack, gateway, services, own):
    await stack.start("matchmaking", **ONE_CALL, **services)
    http = await gateway(**own)
    assert (await call_from(http, "127.0.0.2")).is_success
    again = await call_from(http, "127.0.0.2", "192.0.2.1")
    assert (again.status_code, info(again.json())["reason"]) == (429, "RATE_LIMITED")
    assert int(info(again.json())["metadata"]["retry_after_ms"]) > 0
    assert (await call_from(http, "127.0.0.3")).is_success


async def test_behind_a_proxy_only_the_proxys_own_entry_counts(stack, gateway):
    stack.settings |= {"gateway_key": KEY, "trusted_proxies": 1}
    await stack.start("matchmaking", **ONE_CALL)
    http = await gateway()
    assert (await call_from(http, "127.0.0.1", "192.0.2.1")).is_success
    assert (await call_from(http, "127.0.0.1", "192.0.2.9, 192.0.2.1")).status_code == 429
    assert (await call_from(http, "127.0.0.1", "192.0.2.1, 192.0.2.2")).is_success


async def test_a_direct_caller_cannot_pose_as_the_gateway_and_has_one_limit_by_both_ways(stack, gateway):
    stack.settings["gateway_key"] = KEY
    replica = await stack.start("matchmaking", **ONE_CALL)
    assert (await call_from(await gateway(), "127.0.0.1")).is_success
    posing = vouch_for("192.0.2.1", ProxySettings(gateway_key="x" * 32))
    stub = matchmaking_pb2_grpc.MatchmakingServiceStub(replica.channel)
    assert (await refusal(stub.ListTitles(tables_pb2.ListTitlesRequest(), metadata=posing))).reason == "RATE_LIMITED"


@pytest.mark.parametrize("proxies", [1, 2, 8])
def test_with_no_key_services_behind_the_same_proxies_count_the_browser_and_not_the_gateway(proxies):
    settings = ProxySettings(trusted_proxies=proxies)
    assert caller_address("ipv4:192.0.2.9:1", vouch_for("192.0.2.1", settings), settings) == "address:192.0.2.1"


def test_an_ipv6_network_counts_as_one_address():
    def counted(peer):
        return caller_address(peer, [], ProxySettings())

    assert (
        counted("ipv6:%5B2001:db8::1%5D:1")
        == counted("ipv6:%5B2001:db8::2%5D:2")
        != counted("ipv6:%5B2001:db9::1%5D:1")
    )
    assert counted("ipv6:%5B::ffff:192.0.2.1%5D:1") == counted("ipv4:192.0.2.1:2") != counted("ipv4:192.0.2.2:2")
