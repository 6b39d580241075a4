"""Describes the installed titles to clients."""

from tablestream.api.v1.tables_pb2 import AutoAnswerInfo, TitleInfo, TitleOption
from tablestream.rules.registry import all_titles


def describe_titles() -> list[TitleInfo]:
    """Return each title's traits and options."""
    return [
        TitleInfo(
            id=title.id,
            name=title.name,
            cooperative=title.traits.cooperative,
            min_seats=title.traits.seat_counts[0],
            max_seats=title.traits.seat_counts[-1],
            service=title.wire.service.full_name,
            rules_version=title.rules_version,
            auto_answers=[
                AutoAnswerInfo(name=each.name, description=each.description) for each in title.traits.auto_answers
            ],
            options=[
                TitleOption(
                    name=option.name,
                    description=option.description,
                    choices=option.choices,
                    default_choice=option.default,
                    min_seats=option.min_seats,
                    ranks_apart=option.ranks_apart,
                )
                for option in title.traits.options
            ],
        )
        for title in all_titles()
    ]
