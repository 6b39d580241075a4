"""Describes the installed titles and the AI levels to clients."""

from tablestream.ai.levels import DESCRIPTIONS, newcomer_level
from tablestream.api.v1.tables_pb2 import AutoAnswerInfo, BotLevelInfo, TitleInfo, TitleOption
from tablestream.rules.registry import all_titles


def describe_levels() -> list[BotLevelInfo]:
    """Return each AI level as players are told of it."""
    return [BotLevelInfo(id=level, name=name, description=sentence) for level, (name, sentence) in DESCRIPTIONS.items()]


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
            newcomer_bot_level=newcomer_level(title),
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
