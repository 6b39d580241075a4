"""The log and the broker can be reached over TLS, and the server's certificate is checked."""

import asyncio
import subprocess

import pytest

from tablestream.api.v1.tables_pb2 import CreateTableRequest
from tablestream.client import AsyncClient
from tablestream.errors import PlainError
from tablestream.infra.tasks import celery_app
from tablestream.workers.settings import WorkerSettings
from tests.support.ports import free_ports
from tests.support.redis_servers import EmbeddedServer
from tests.support.stack import open_stack


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    """The `rediss://` address of a Redis whose certificate names only localhost, and that certificate's file."""
    folder = tmp_path_factory.mktemp("tls")
    certificate, key, (port,) = folder / "certificate.pem", folder / "key.pem", free_ports(1)
    make = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    make += ["-addext", "subjectAltName=DNS:localhost", "-keyout", key, "-out", certificate]
    subprocess.run(make, check=True, capture_output=True)
    settings = {"tls-port": port, "tls-cert-file": certificate, "tls-key-file": key, "tls-auth-clients": "no"}
    with EmbeddedServer(folder, settings, password="hush"):
        yield f"rediss://:hush@localhost:{port}/0", certificate


@pytest.mark.parametrize("trust", ["in the address", "in the environment"])
async def test_an_ai_seat_moves_with_the_log_and_the_broker_behind_tls(tls, trust, tmp_path, monkeypatch):
    url, certificate = tls
    if trust == "in the address":
        url += f"?ssl_ca_certs={certificate}"
    else:
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    async with open_stack(url, tmp_path) as stack, AsyncClient(stack.address) as client:
        stack.worker("--queue", "bots", "--concurrency", "1")
        # With no default move in time, only a worker can move.
        await stack.start("matchmaking", "scoring", "elgrande", bot_deadline_seconds=3600)
        await client.register("Host")
        created = await client.matchmaking.CreateTable(CreateTableRequest(title="elgrande", seat_count=2, bot_count=2))
        match = await client.wait_for_match(created.table)
        async with asyncio.timeout(120):
            async for update in match.updates(after=1):
                assert update.version == 2
                break


@pytest.fixture(params=["an unknown authority", "another name"])
def untrusted_url(request, tls):
    url, certificate = tls
    if request.param == "an unknown authority":
        return url
    return f"{url.replace('localhost', '127.0.0.1')}?ssl_ca_certs={certificate}"


async def test_the_log_is_refused_with_a_certificate_that_does_not_vouch_for_it(untrusted_url, tmp_path):
    async with open_stack(untrusted_url, tmp_path) as stack:
        with pytest.raises(PlainError, match="certificate verify failed"):
            await stack.store()


def test_so_is_the_broker(untrusted_url):
    with celery_app(WorkerSettings(broker_url=untrusted_url)) as app, app.connection_for_write() as connection:  # noqa: SIM117
        with pytest.raises(Exception, match="certificate verify failed"):
            connection.connect()
