"""Describes the Python names and the commands of whichever Tablestream is on the path, as sentences to compare.

It reads `[module, name]` pairs as JSON, and prints `offers`, which a later release must keep, and `demands`, which are
what each function, class or command requires of its users, and must not grow.
"""

import ast
import dis
import enum
import inspect
import json
import pkgutil
import re
import runpy
import sys
import warnings
from importlib import import_module
from pathlib import Path
from unittest import mock

import typer

from tablestream.rules import Game

KEPT_PACKAGES = ("tablestream.api", "tablestream.rules", "tablestream.ai", "tablestream.client")

offers, demands = set(), {}


def find(module, name=None):
    """Return a module or its member in a list, which is empty if it is missing or deprecated."""
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*tablestream", DeprecationWarning)
        try:
            found = import_module(module)
            return [found if name is None else getattr(found, name)]
        except (ImportError, AttributeError, DeprecationWarning):
            return []


def defined_in(module):
    for node in ast.parse(Path(module.__file__).read_text("utf-8")).body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            yield node.name
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            for target in getattr(node, "targets", None) or [node.target]:
                yield from (each.id for each in ast.walk(target) if isinstance(each, ast.Name))


def shown(value):
    return re.sub(r" at 0x\w+", "", repr(sorted(value) if isinstance(value, set | frozenset) else value))


def describe_call(path, function):
    offers.add(f"{path} is {'awaited' if inspect.iscoroutinefunction(function) else 'called'}")
    demands[path] = []
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        name, kind = parameter.name, parameter.kind
        if kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            offers.add(f"{path} takes {kind.description} arguments")
            continue
        if kind is not parameter.KEYWORD_ONLY:
            offers.add(f"{path} takes {name} at position {position}")
        if kind is not parameter.POSITIONAL_ONLY:
            offers.add(f"{path} takes {name} by name")
        if parameter.default is parameter.empty:
            demands[path].append(f"the argument {name}")
        else:
            offers.add(f"{path} has the default {name}={shown(parameter.default)}")


def members_of(kind):
    """Yield its methods and properties, its declared fields, and the attributes that its constructor sets."""
    for base in kind.__mro__:
        if base.__module__.startswith("tablestream."):
            names = [*vars(base), *inspect.get_annotations(base)]
            if inspect.isfunction(constructor := vars(base).get("__init__")):
                names += [each.argval for each in dis.get_instructions(constructor) if each.opname == "STORE_ATTR"]
            for name in names:
                is_special = name.startswith("__") and inspect.isfunction(vars(base).get(name))
                if not name.startswith("_") or (is_special and name != "__init__"):
                    yield name


def describe_class(path, kind):
    for base in kind.__mro__[1:]:
        if re.match(r"builtins|enum|tablestream\.(rules|errors)", base.__module__):
            offers.add(f"{path} derives from {base.__name__}")
    if issubclass(kind, enum.Enum):
        offers.update(f"{path}.{name} is {member.value!r}" for name, member in kind.__members__.items())
    elif not issubclass(kind, Exception) or inspect.isfunction(kind.__init__):
        describe_call(path, kind)
    demands.setdefault(path, []).extend(f"the method {name}" for name in getattr(kind, "__abstractmethods__", ()))
    for name in members_of(Game if issubclass(kind, Game) else kind):
        offers.add(f"{path}.{name} exists")
        if inspect.isfunction(member := getattr(kind, name, None)) or inspect.ismethod(member):
            describe_call(f"{path}.{name}", member)
        else:
            offers.add(f"{path}.{name} is an attribute")


def describe_name(module, name):
    path = f"{module}.{name}"
    for found in find(module, name):
        offers.add(f"{path} exists")
        if inspect.isclass(found):
            describe_class(path, found)
        elif inspect.isfunction(inspect.unwrap(found)):
            describe_call(path, found)


def describe_command(path, command):
    offers.add(f"{path} exists")
    demands[path] = []
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for each in command.params:
        choices = getattr(each.type_descriptor.annotation, "__members__", {})
        for name in [f"argument {arguments.index(each)}"] if each in arguments else each.opts + each.secondary_opts:
            offers.add(f"{path} takes {name}{' as a switch' if getattr(each, 'is_flag', False) else ''}")
            offers.update(f"{path} takes {name} {choice.value}" for choice in choices.values())
            if each.multiple or each.nargs == -1:
                offers.add(f"{path} takes {name} more than once")
            if each.required:
                demands[path].append(name)
            else:
                offers.add(f"{path} has the default {name}={shown(each.default)}")
    for name, subcommand in getattr(command, "commands", {}).items():
        describe_command(f"{path} {name}", subcommand)


def command_line():
    """Return the whole command, caught as `python -m tablestream` is about to run it."""
    with mock.patch.object(typer.Typer, "__call__", autospec=True) as run:
        runpy.run_module("tablestream", run_name="__main__")
    return typer.main.get_command(run.call_args.args[0])


def main():
    for package in KEPT_PACKAGES:
        for each in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
            offers.update(f"{each.name} exists" for _ in find(each.name))
    for parent, name in json.load(sys.stdin):
        for module in find(f"{parent}.{name}"):
            offers.add(f"{parent}.{name} exists")
            for member in defined_in(module):
                if not member.startswith("_"):
                    describe_name(f"{parent}.{name}", member)
        describe_name(parent, name)
    describe_command("tablestream", command_line())
    json.dump({"offers": sorted(offers), "demands": demands}, sys.stdout)


if __name__ == "__main__":
    main()
