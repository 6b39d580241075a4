"""Players who go through two replicas of the gateway, in Connect JSON and on WebSockets, and its faults."""

import asyncio
from contextlib import suppress
from functools import partial

import httpx
from google.protobuf import descriptor_pool, json_format
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode
from websockets import WebSocketException
from websockets.asyncio.client import connect

from tablestream.api.envelope.v1.envelope_pb2 import PlayRequest, PlayResponse
from tablestream.client import ApiError
from tablestream.client.errors import UNREACHABLE
from tablestream.client.transport import AsyncTransport
from tests.chaos.plan import ON_A_SERVICE, REPLICAS
from tests.chaos.play import SHORT
from tests.chaos.processes import Process, on_process
from tests.chaos.registry import Part
from tests.chaos.relays import Relay
from tests.integration.gateway.wire import info, json_stream
from tests.support.ports import free_ports
from tests.support.stack import eventually

_TABLES = ({**SHORT, "seat_count": 2}, {"title": "lotr", "seat_count": 2})
_BROKEN = "GATEWAY_UNREACHABLE"


class _ConnectTransport(AsyncTransport):
    """Carries the SDK's calls as Connect JSON and its `Play` on a WebSocket. Its own code repeats and resumes them."""

    def __init__(self, address, refusals):
        super().__init__(tls=False)
        self._http = httpx.AsyncClient(base_url=f"http://{address}", timeout=None, trust_env=False, verify=False)
        self._refusals = refusals
        self.answered.add(address)

    async def call(self, route, request, headers, timeout, wait):
        fields, read = _translation(route, request)
        with suppress(httpx.TransportError):
            response = await self._http.post(route.path, json=fields, headers=dict(headers), timeout=timeout)
            if response.is_success:
                return read(response.json())
            if response.headers.get("content-type", "").startswith("application/json"):
                raise self._refusal(response.json())
        raise self._broken()

    def stream(self, route, requests, headers):
        return (self._server_stream if isinstance(requests, bytes) else self._socket)(route, requests, headers)

    async def _socket(self, route, requests, headers):
        async def upload(socket):
            with suppress(WebSocketException):
                await socket.send(PlayRequest(token=dict(headers)["authorization"].split()[1]).SerializeToString())
                async for request in requests.requests:
                    await socket.send(request)

        with suppress(OSError, WebSocketException):
            async with connect(f"ws://{route.address}{route.path}", proxy=None, close_timeout=0) as socket:
                uploading = asyncio.create_task(upload(socket))
                try:
                    async for message in socket:
                        if (response := PlayResponse.FromString(message)).HasField("error"):
                            self._refusals[response.error.reason] += 1
                            raise ApiError.from_message(response.error)
                        yield message
                finally:
                    uploading.cancel()
        raise self._broken()

    async def _server_stream(self, route, requests, headers):
        fields, read = _translation(route, requests)
        with suppress(httpx.TransportError):
            async with json_stream(self._http, route.path, fields, dict(headers)) as messages:
                async for message in messages:
                    if "error" in message:
                        raise self._refusal(message["error"])
                    if message.keys() <= {"metadata"}:  # The end: a response has all its fields, even if empty.
                        return
                    yield read(message)
        raise self._broken()

    async def close(self):
        await self._http.aclose()

    def _refusal(self, error):
        details = info(error) if error.get("details") else {"reason": "NO_REASON"}
        self._refusals[details["reason"]] += 1
        code = StatusCode[error["code"].upper().replace("CANCELED", "CANCELLED")]
        return ApiError(code, details["reason"], error.get("message", ""), details.get("metadata"))

    def _broken(self):
        self._refusals[_BROKEN] += 1
        return ApiError(StatusCode.UNAVAILABLE, UNREACHABLE, "The gateway doesn't answer.")


def _translation(route, request):
    """Return a serialised request as JSON, and the function that serialises an answer's JSON."""
    method = descriptor_pool.Default().FindMethodByName(route.path[1:].replace("/", "."))
    fields = json_format.MessageToDict(GetMessageClass(method.input_type).FromString(request))
    answer = GetMessageClass(method.output_type)
    return fields, lambda given: json_format.ParseDict(given, answer()).SerializeToString()


async def _start(rig):
    relay = await Relay(*free_ports(REPLICAS)).listen(rig.stack.exits)
    rig.addresses["gateway"] = relay.address
    rig.processes["gateway"] = [
        Process(
            rig.stack.spawn("serve", "gateway", "--port", str(link.port), signing_key=None, redis_url=None),
            link,
            partial(_is_serving, link.port),
        )
        for link in relay.links
    ]


async def _is_serving(port):
    with suppress(httpx.TransportError):
        async with httpx.AsyncClient(trust_env=False, verify=False) as http:
            return (await http.get(f"http://127.0.0.1:{port}/healthz")).is_success
    return False


async def _game(play, rng):
    address = play.rig.addresses["gateway"]
    transport = _ConnectTransport(address, play.records.refusals)
    async with play.rig.client(transport, address, service_addresses={}) as browser:
        players = [browser.with_credential(player.credential) for player in rng.sample(play.players, 3)]
        kind = rng.choice(_TABLES)
        match_id = await play.open_table(kind, players[:2])
        play.records.notes["gateway"].append(match_id)
        await play.match(kind["title"], match_id, players, rng)


async def _kill_all(rig, play, fault):
    """Keep the gateways down until a player has run into that."""
    before = play.records.refusals[_BROKEN]
    for process in rig.processes["gateway"]:
        await asyncio.to_thread(process.kill)
    with suppress(AssertionError):  # The count tells if none did.
        await eventually(lambda: play.records.refusals[_BROKEN] > before)
    await on_process(rig, play, fault)


def _counts(evidence, matches):
    records, ours = evidence.records, set(evidence.records.notes["gateway"])
    return {
        "matches": len(ours & matches.keys()),
        "moves": sum(command.match_id in ours for command in records.commands if command.version),
        "kills": sum(str(each.fault).startswith("gateway:kill") for each in records.faults if each.healed),
        "broken calls and streams": records.refusals[_BROKEN],
    }


PART = Part(
    "gateway",
    _counts,
    faults={f"gateway:{kind}": on_process for kind in ON_A_SERVICE} | {"gateway:kill-all": _kill_all},
    start=_start,
    game=_game,
)
