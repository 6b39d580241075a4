"""A worker's requests, to receivers that misbehave."""

import asyncio
import ssl
import subprocess
import time
from ipaddress import ip_address

import httpcore
import pytest

from tablestream.api.v1 import webhooks_pb2 as api
from tablestream.infra.tasks import SignedMessage, WebhookBatch
from tablestream.workers.webhooks.posting import MAX_REDIRECTS, post_batch
from tests.integration.webhooks.receivers import hang, receiving
from tests.support.ports import free_port
from tests.support.stack import HOST

ACCEPTED, REFUSED = api.DELIVERY_OUTCOME_ACCEPTED, api.DELIVERY_OUTCOME_REFUSED
TIMED_OUT, BROKEN = api.DELIVERY_OUTCOME_TIMED_OUT, api.DELIVERY_OUTCOME_CONNECTION_FAILED
NOT_ALLOWED = api.DELIVERY_OUTCOME_ADDRESS_NOT_ALLOWED
TRUSTING_NOBODY = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


async def post(url, *sequences, seconds=30, tls=TRUSTING_NOBODY, allowed=(HOST,), start_in=60):
    messages = [[SignedMessage(name, "v1,x", "{}") for name in sequence] for sequence in sequences or ["a"]]
    batch = WebhookBatch("wh", url, "", 0, messages, time.time() + start_in, seconds, 1, list(allowed))
    return [(each.outcome, each.status_code) for each in await post_batch(batch, tls)]


def says(text, then=b"", pause=0):
    """Answers with the text, and goes on repeating `then` until the caller hangs up."""

    async def answer(writer):
        writer.write(text.encode())
        for _ in range(10_000 if then else 0):
            writer.write(then)
            await writer.drain()
            await asyncio.sleep(pause)

    return lambda _: answer


def redirects(url, status=307):
    return says(f"HTTP/1.1 {status} X\r\nLocation: {url}\r\ncontent-length: 0\r\n\r\n")


async def test_a_sequence_stops_at_a_failure_and_the_others_go_on_over_the_same_connection():
    async with receiving(lambda request: 500 if request.id == "b" else 200) as site:
        assert await post(site.url, "abc", "d") == [(ACCEPTED, 200), (REFUSED, 500), (ACCEPTED, 200)]
        assert ([each.id for each in site.requests], site.connections) == ([*"abd"], 1)
        assert await post(site.url, start_in=-1) == []


async def test_a_receiver_that_is_overloaded_is_spared_the_rest_of_the_batch():
    async with receiving(lambda request: 429 if request.id == "b" else 200) as site:
        assert await post(site.url, "a", "b", "c") == [(ACCEPTED, 200), (REFUSED, 429)]


@pytest.mark.parametrize(
    ("answer", "seconds", "expected"),
    [
        pytest.param(lambda _: hang, 0.1, (TIMED_OUT, 0), id="silence"),
        pytest.param(says("HTTP/1.1 200 OK\r\nx: ", b"a", 0.01), 0.1, (TIMED_OUT, 0), id="dripping headers"),
        pytest.param(says("HTTP/1.1 200 OK\r\n\r\n", b"a", 0.01), 30, (ACCEPTED, 200), id="a dripping body"),
        pytest.param(says("HTTP/1.1 200 OK\r\n\r\n", b"a" * 4096), 30, (ACCEPTED, 200), id="an endless body"),
        pytest.param(says("", b"HTTP/1.1 102 X\r\n\r\n" * 100), 30, (BROKEN, 0), id="endless interim answers"),
        pytest.param(says("hello\r\n\r\n"), 30, (BROKEN, 0), id="no HTTP"),
        pytest.param(redirects("/hook", 302), 30, (REFUSED, 302), id="a redirect that would drop the body"),
        pytest.param(redirects("file:///etc/hosts"), 30, (REFUSED, 307), id="a redirect to a file"),
        pytest.param(redirects("http://[/"), 30, (REFUSED, 307), id="a redirect to nonsense"),
    ],
)
async def test_a_bad_answer_ends_its_attempt(answer, seconds, expected):
    async with receiving(answer) as site:
        assert await post(site.url, seconds=seconds) == [expected]


async def test_no_server_and_no_name_are_told_apart():
    assert await post(f"http://{HOST}:{free_port()}/") == [(BROKEN, 0)]
    assert await post("http://site.test/") == [(api.DELIVERY_OUTCOME_NAME_NOT_FOUND, 0)]


async def test_a_redirect_is_followed_with_the_signed_body_but_not_for_ever():
    async with receiving() as site, receiving(redirects(site.url, 308)) as old, receiving(redirects("/x")) as loop:
        assert await post(old.url) == [(ACCEPTED, 204)]
        assert (site.requests[0].body, site.requests[0].headers["webhook-signature"]) == (b"{}", "v1,x")
        assert await post(loop.url) == [(REFUSED, 307)]
        assert len(loop.requests) == 1 + MAX_REDIRECTS


async def test_the_guard_stops_a_request_and_a_redirect_before_any_connection(names, monkeypatch):
    dialled, connect = [], httpcore.AnyIOBackend.connect_tcp

    def only_to_our_own(backend, host, *rest):
        dialled.append(host)
        assert host == HOST
        return connect(backend, host, *rest)

    monkeypatch.setattr(httpcore.AnyIOBackend, "connect_tcp", only_to_our_own)
    names["inside.test"] = [ip_address("127.0.0.2")]
    async with receiving() as site:
        assert await post(site.url, allowed=()) == [(NOT_ALLOWED, 0)]
        assert dialled == []
        for host in ("127.0.0.2", "inside.test", "[::1]"):
            site.answer = redirects(f"http://{host}:{site.port}/")
            assert await post(site.url) == [(NOT_ALLOWED, 0)]
        assert dialled == [HOST] * 3


async def test_a_proxy_in_the_environment_is_ignored(monkeypatch):
    async with receiving() as site, receiving() as proxy:
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert await post(site.url) == [(ACCEPTED, 204)]
        assert (site.connections, proxy.connections) == (1, 0)


def certified(name, folder):
    """Return a server's TLS with a certificate for a name, and a client's that trusts it."""
    make = f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN={name}"
    make += f" -addext subjectAltName=DNS:{name} -keyout key -out certificate"
    subprocess.run(make.split(), cwd=folder, check=True, capture_output=True)
    server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server.load_cert_chain(folder / "certificate", folder / "key")
    return server, ssl.create_default_context(cafile=folder / "certificate")


async def test_a_certificate_is_checked_against_the_name_and_no_redirect_leaves_tls(names, tmp_path):
    names["site.test"] = names["other.test"] = [ip_address(HOST)]
    server, client = certified("site.test", tmp_path)
    async with receiving(tls=server) as site, receiving() as plain:
        url, failed = f"https://site.test:{site.port}/hook?a=b", [(api.DELIVERY_OUTCOME_TLS_FAILED, 0)]
        assert await post(url, tls=client) == [(ACCEPTED, 204)]
        assert (site.requests[0].path, site.requests[0].headers["host"]) == ("/hook?a=b", f"site.test:{site.port}")
        assert await post(url) == failed
        assert await post(url.replace("site", "other"), tls=client) == failed
        site.answer = redirects(plain.url)
        assert await post(url, tls=client) == [(REFUSED, 307)]
        assert plain.connections == 0
