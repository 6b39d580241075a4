"""The Python SDK. It renews tokens, repeats calls where that is safe, and resumes streams."""

from tablestream.client.clients import AsyncClient, Client
from tablestream.client.errors import ApiError
from tablestream.client.match import AsyncMatch, Match
from tablestream.client.memory import Memory, MemoryIncomplete
from tablestream.client.messages import Choice, Decision, Option, Snapshot, Update
from tablestream.client.play_stream import AsyncPlayStream, PlayStream
from tablestream.client.results import CountedResult, counted_result

__all__ = [
    "ApiError",
    "AsyncClient",
    "AsyncMatch",
    "AsyncPlayStream",
    "Choice",
    "Client",
    "CountedResult",
    "Decision",
    "Match",
    "Memory",
    "MemoryIncomplete",
    "Option",
    "PlayStream",
    "Snapshot",
    "Update",
    "counted_result",
]
