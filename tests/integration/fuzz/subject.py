"""A server under test: sends it any bytes in any role, and notes whatever it shouldn't have done."""

import asyncio
import re
from collections import Counter, defaultdict
from dataclasses import replace

import grpc
from google.protobuf.json_format import ParseDict
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass

from tablestream.backup.changes import Changes
from tablestream.backup.primaries import connect_primaries
from tablestream.engine.application.dispatcher import Dispatcher
from tablestream.infra.redis import subscriber
from tablestream.infra.rpc.server import MAX_UPLOAD_BYTES
from tablestream.runtime import bootstrap
from tests.integration.fuzz.requests import Vocabulary
from tests.support.stack import refusal_in

HANG_SECONDS = 30
_NEVER = {"INTERNAL", "UNKNOWN", "DEADLINE_EXCEEDED", "UNAVAILABLE", "DATA_LOSS", "CANCELLED"}
_LONGEST_SENTENCE = 600
_BOOKKEEPING = re.compile(rb":(rate:|presence:|heartbeat$|fence$)|^\{talk\}")
_READING_JOBS = (
    "News.follow",
    "Lobby.relay",
    "Feed.follow",
    "News.doubt",
    "MatchService.sweep",
    "PresenceTracker.announce",
)


class Subject:
    """It runs no background job that writes more than presence, so that every write belongs to a request."""

    def __init__(self, stack):
        self.stack = stack
        self.vocabulary = Vocabulary()
        self.accepted = defaultdict(list)
        """By method: who sent what."""
        self.outcomes = Counter()
        self.faults = []
        self.finished_match = ""
        self.may_have_written = True
        self._trackers = []

    async def start(self, names, monkeypatch):
        def without_writing_jobs(*arguments, build=bootstrap.build_service):
            service = build(*arguments)
            return replace(service, jobs=[j for j in service.jobs if getattr(j, "__qualname__", "") in _READING_JOBS])

        with monkeypatch.context() as patch:
            patch.setattr(bootstrap, "build_service", without_writing_jobs)
            replica = await self.stack.start(*names)
        self._channel = replica.channel
        # When a write fails because the stream was refused, asyncio's client puts INTERNAL in place of the real status.
        self._blocking = self.stack.exits.enter_context(grpc.insecure_channel(replica.address))
        self.methods = [method for each in replica.running.services for s in each.servicers for method in s.methods]
        monkeypatch.setattr("tablestream.backup.changes.is_kept", lambda name: not _BOOKKEEPING.search(name))
        primaries = await self.stack.exits.enter_async_context(connect_primaries(await self.stack.store(), 3))
        for primary in primaries.values():
            self._trackers.append(Changes(primary))
            await self._trackers[-1].start()
        self._lasting_tasks = asyncio.all_tasks()

    async def call(self, who, name, service="", **fields):
        """Send a request that must be accepted."""
        method = next(each for each in self.methods if each.name == name and service in each.full_name)
        request = ParseDict(fields, GetMessageClass(method.input_type)())
        answer = await self.send(who, method, request.SerializeToString())
        assert not isinstance(answer, Exception), f"{name}: {answer}"
        return answer

    async def send(self, who, method, *payloads):
        """Return the first response, or the refusal. Only `Play` takes several payloads."""
        if self.may_have_written:
            await self._written()
        request = _parsed(method, payloads[0])
        try:
            answer = await self._exchange(who, method, payloads, request)
        except grpc.RpcError as error:
            answer = refusal_in(error)
        refused = isinstance(answer, Exception)
        self.may_have_written = not refused
        self.outcomes[method.full_name, answer.reason if refused else "accepted"] += 1
        if refused:
            self._judge(answer, await self._written(), method, payloads, request)
        elif answer is not None:
            self.vocabulary.learn(answer)
            if request is not None and len(payloads[0]) < 60_000:
                self.accepted[method.full_name].append((who, request))
        return answer

    def _judge(self, refusal, written, method, payloads, request):
        too_large_to_read = max(map(len, payloads)) > MAX_UPLOAD_BYTES
        if method.name == "CreateTable" and "table_id" in refusal.metadata:
            # Only an engine can judge a fork, and it is asked once the table is stored. The table stays, as FAILED.
            written = [name for name in written if not name.startswith((b"{lobby}:table:", b"{lobby}:scratch"))]
        if refusal.code.name in _NEVER and not (too_large_to_read and method.client_streaming):
            fault = f"ended in {refusal.code.name} ({refusal})"
        elif not refusal.reason and not too_large_to_read:
            fault = f"was refused with no reason ({refusal})"
        elif len(str(refusal)) > _LONGEST_SENTENCE:
            fault = f"was refused in {len(str(refusal))} characters ({str(refusal)[:80]})"
        elif written and not method.client_streaming:
            fault = f"was refused with {refusal.reason}, but wrote {written}"
        else:
            return
        shown = re.sub(r"(.{1,8}?)\1{20,}", r"\1…", " ".join(str(request or payloads[0][:200]).split())[:30_000])
        self.faults.append(f"{method.name} {fault[:300]}: {shown[:900]}")

    async def _exchange(self, who, method, payloads, request):
        path = f"/{method.containing_service.full_name}/{method.name}"
        options = {"metadata": who, "timeout": HANG_SECONDS}
        read = GetMessageClass(method.output_type).FromString
        if method.client_streaming:
            return await self._play(self._blocking.stream_stream(path, None, read), method, payloads, options)
        if not method.server_streaming:
            return await self._channel.unary_unary(path, None, read)(payloads[0], **options)
        call = self._channel.unary_stream(path, None, read)(payloads[0], **options)
        # A watch that resumes at the latest version has nothing to say.
        may_be_silent = hasattr(request, "after_version") and request.HasField("after_version")
        reading = asyncio.ensure_future(call.read())
        await asyncio.wait([reading], timeout=0.2 if may_be_silent else None)
        try:
            return (reading.result() or None) if reading.done() else None
        finally:
            reading.cancel()
            call.cancel()

    async def _play(self, open_stream, method, payloads, options):
        """Every command must be answered, and the stream must end once its watches have."""
        requests = [_parsed(method, payload) for payload in payloads]
        watches = [request.watch for request in requests if request is not None and request.HasField("watch")]
        kind = GetMessageClass(method.input_type)
        stops = [
            kind(
                unwatch={
                    "match_id": w.match_id,
                    "player_id": w.player_id,
                    "seat": w.seat if w.HasField("seat") else None,
                }
            )
            for w in watches
        ]
        call = open_stream(iter([*payloads, *(stop.SerializeToString() for stop in stops)]), **options)
        responses = await asyncio.to_thread(list, call)
        answers = [answer for response in responses for answer in response.acknowledgements]
        errors = [each.error for response in responses for each in (*response.acknowledgements, *response.ended)]
        commands = sum(
            request is None or request.HasField("act") or not (request.WhichOneof("kind") or request.token)
            for request in requests
        )
        written = await self._written()
        if len(answers) < commands or any(error.reason == "INTERNAL" for error in errors):
            self.faults.append(f"Play answered {str(responses)[:500]} to {str(requests)[:900]}")
        elif written and all(answer.HasField("error") for answer in answers):
            self.faults.append(f"Play accepted nothing of {str(requests)[:900]}, but wrote {written}")
        return responses[0] if responses else None

    async def _written(self):
        """Return the keys written since the last call, once all that requests set going has finished."""
        while tasks := [task for task in asyncio.all_tasks() - self._lasting_tasks if _is_the_servers(task)]:
            _, stuck = await asyncio.wait(tasks, timeout=HANG_SECONDS)
            assert not stuck, f"a request left {stuck} running"
        for tracker in self._trackers:
            await tracker.hear()
        return [name for tracker in self._trackers for name in tracker.take()]


def _is_the_servers(task):
    frame = getattr(task.get_coro(), "cr_frame", None)
    if frame is None or getattr(frame.f_locals.get("job"), "__func__", None) is Dispatcher._advance:
        return False  # That one lasts as long as the AI seats' backlog, which no worker takes from here.
    module = frame.f_globals.get("__name__", "")
    return module.startswith("tablestream.") and module != subscriber.__name__  # Its connections serve all watches.


def _parsed(method, payload):
    try:
        return GetMessageClass(method.input_type).FromString(payload)
    except DecodeError:
        return None
