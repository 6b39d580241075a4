"""Writes and signs a webhook's messages, as the Standard Webhooks specification says."""

import base64
import secrets
from datetime import UTC, datetime

import msgspec
from google.protobuf.json_format import MessageToDict
from standardwebhooks import Webhook

from tablestream.api.store.v1.webhooks_pb2 import StoredWebhook
from tablestream.api.v1.app_events_pb2 import AppEvent
from tablestream.infra.tasks import SignedMessage


def new_secret() -> str:
    """Return a secret for a webhook."""
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


def signed(webhook: StoredWebhook, message_id: str, event: AppEvent, now_ms: int) -> SignedMessage:
    """Return an event's message. During a rotation's overlap it has a signature by each secret."""
    data = MessageToDict(event, always_print_fields_with_no_presence=True)  # As the gateway writes it.
    body = msgspec.json.encode({"type": event.type, "timestamp": event.time.ToJsonString(), "data": data}).decode()
    keys = [webhook.secret, *[webhook.previous_secret] * (now_ms < webhook.previous_secret_until_ms)]
    moment = datetime.fromtimestamp(now_ms // 1000, UTC)
    return SignedMessage(message_id, " ".join(Webhook(key).sign(message_id, moment, body) for key in keys), body)
