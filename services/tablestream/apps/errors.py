"""Why a call about an app's feed or webhooks is refused."""

from tablestream.infra.errors import Code, Reason, Retry


class AppReason(Reason):
    """Refusals of an app's feed and webhooks."""

    POSITION_EXPIRED = (
        Code.OUT_OF_RANGE,
        Retry.NO,
        "Events after this position are no longer kept. Read your matches afresh, and go on from position 0.",
    )
    WEBHOOK_NOT_FOUND = Code.NOT_FOUND, Retry.NO, "The app has no webhook with this id."
    EVENT_NOT_FOUND = Code.NOT_FOUND, Retry.NO, "The app's feed has no event at this position."
    TOO_MANY_WEBHOOKS = Code.RESOURCE_EXHAUSTED, Retry.NO, "The app has as many webhooks as the metadata's `limit`."
    TOO_MANY_WAITING_EVENTS = Code.RESOURCE_EXHAUSTED, Retry.LATER, "As many events wait for this webhook as can."
    WEBHOOK_DISABLED = Code.FAILED_PRECONDITION, Retry.NO, "The webhook is disabled. Enable it with `UpdateWebhook`."
    ADDRESS_NOT_ALLOWED = (
        Code.INVALID_ARGUMENT,
        Retry.NO,
        "The URL leads to a loopback, private or other address that isn't public. "
        "The operator can allow it in TABLESTREAM_WEBHOOK_ALLOWED_NETWORKS.",
    )
