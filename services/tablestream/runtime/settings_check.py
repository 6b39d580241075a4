"""Knows every setting's name, and points out variables that look like settings but aren't."""

import difflib
from collections.abc import Collection
from importlib import import_module
from pathlib import Path

import structlog

import tablestream
from tablestream.infra.config.env_file import given_variables
from tablestream.infra.config.settings import PREFIX, SettingsGroup

_COMMAND_LINE = (f"{PREFIX}CREDENTIAL",)
_TESTS = f"{PREFIX}TEST_"
_log = structlog.get_logger()


def settings_groups() -> list[type[SettingsGroup]]:
    """Return every group of Tablestream's settings. Each is found in a module called `settings`."""
    root = Path(tablestream.__file__).parent
    for path in sorted(root.rglob("settings.py")):
        import_module(".".join(path.relative_to(root.parent).with_suffix("").parts))
    groups = SettingsGroup.__subclasses__()
    for group in groups:
        groups.extend(child for child in group.__subclasses__() if child not in groups)
    return [group for group in groups if group.model_config.get("env_prefix") == PREFIX]


def setting_names() -> set[str]:
    """Return the variables that some part of Tablestream reads."""
    return {f"{PREFIX}{name.upper()}" for group in settings_groups() for name in group.model_fields} | {*_COMMAND_LINE}


def unknown_settings(prefix: str, known: Collection[str]) -> list[str]:
    """Return a sentence for each variable that was probably meant as one of the `known`, but isn't."""
    sentences = []
    endings = {name.removeprefix(prefix): name for name in known}
    for name in sorted(given_variables(prefix).keys() - {*known}):
        if name.startswith(_TESTS):
            continue
        if name.startswith(prefix):
            # The shared prefix would make all names look alike.
            close = [endings[end] for end in difflib.get_close_matches(name.removeprefix(prefix), endings, 1)]
        elif not (close := difflib.get_close_matches(name, known, 1, cutoff=0.9)):
            continue
        hint = f"Did you mean {close[0]}?" if close else "The settings are listed in docs/settings.md."
        sentences.append(f"{ascii(name[:80])[1:-1]} isn't a setting, and is ignored. {hint}")
    return sentences


def warn_of_unknown_settings() -> None:
    """Log each one, by name alone: its value may be a secret."""
    for sentence in unknown_settings(PREFIX, setting_names()):
        _log.warning(sentence)
