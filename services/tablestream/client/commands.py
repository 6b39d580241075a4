"""Builds a title's `ActRequest`."""

from collections.abc import Mapping
from typing import Any

from tablestream.api.envelope.v1.envelope_pb2 import ActRequest
from tablestream.api.v1.control_pb2 import Control
from tablestream.client.messages import Choice, Decision
from tablestream.client.retries import new_request_id
from tablestream.rules import Action
from tablestream.rules.title import Title


def act_request(
    title: Title, who: Mapping[str, Any], choice: Choice, decision: Decision | str, request_id: str = ""
) -> Any:
    """Return the command. `who` holds its `match_id`, `seat` and `player_id`."""
    kind: Any = title.wire.message("ActRequest")
    decision_id = decision if isinstance(decision, str) else decision.id
    fields: dict[str, Any] = {"decision_id": decision_id, "request_id": request_id or new_request_id(), **who}
    if isinstance(choice, Control):
        return kind(control=choice, **fields)
    if isinstance(choice, list | tuple):
        # By way of the envelope, since the message of a title that was built against release 0.1.0 lacks the field.
        actions = [_action(title, kind, each, "A list holds actions, not {}.").SerializeToString() for each in choice]
        return kind.FromString(ActRequest(actions=actions, **fields).SerializeToString())
    if hasattr(choice, "__index__") and not isinstance(choice, bool):
        return kind(option_index=choice, **fields)
    return kind(
        action=_action(title, kind, choice, "An answer is an option's index or its `action`, not {}."), **fields
    )


def _action(title: Title, request: Any, choice: Any, complaint: str) -> Any:
    if isinstance(choice, Action):
        return title.wire.actions.to_message(choice)
    if getattr(choice, "DESCRIPTOR", None) is not request.DESCRIPTOR.fields_by_name["action"].message_type:
        raise TypeError(complaint.format(type(choice).__name__))
    return choice
