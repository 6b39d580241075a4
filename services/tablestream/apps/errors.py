"""Why a call about an app's feed or webhooks is refused."""

from tablestream.infra.errors import Code, Reason, Retry


class AppReason(Reason):
    """Refusals of an app's feed and webhooks."""

    POSITION_EXPIRED = (
        Code.OUT_OF_RANGE,
        Retry.NO,
        "Events after this position are no longer kept. Read your matches afresh, and go on from position 0.",
    )
