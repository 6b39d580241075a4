"""Builds a title's `ActRequest`."""

from collections.abc import Mapping
from typing import Any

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
    if isinstance(choice, Action):
        choice = title.wire.actions.to_message(choice)
    if isinstance(choice, Control):
        field = "control"
    elif hasattr(choice, "__index__") and not isinstance(choice, bool):
        field = "option_index"
    elif getattr(choice, "DESCRIPTOR", None) is kind.DESCRIPTOR.fields_by_name["action"].message_type:
        field = "action"
    else:
        raise TypeError(f"An answer is an option's index or its `action`, not {type(choice).__name__}.")
    return kind(
        decision_id=decision if isinstance(decision, str) else decision.id,
        request_id=request_id or new_request_id(),
        **{field: choice},
        **who,
    )
