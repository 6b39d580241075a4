"""Run on a release's code: prints the chat that its SDK finds among a finished match's notices."""

import json
import sys

from tablestream.api.v1.engine_pb2 import Notice
from tablestream.client import Client

question = json.load(sys.stdin)
with Client(question["address"], token=question["token"]) as client:
    items = list(client.match(question["title"], question["match_id"]).updates_and_notices())
print(json.dumps([item.chat.text for item in items if isinstance(item, Notice) and item.HasField("chat")]))
