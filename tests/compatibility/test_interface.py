"""The public Python names, the commands and the settings of each release are still there, and work alike."""

import ast
import re
import shutil
from functools import cache
from pathlib import Path

import pytest

from tests.support.release import RELEASES, ROOT, ask, released_source

PAGE = Path("docs", "compatibility.md")
each_release = pytest.mark.parametrize("commit", RELEASES, ids=lambda commit: commit[:7])


def listed_in(source):
    """Return the `(module, name)` pairs of the page's table."""
    rows = re.findall(r"^\| `(tablestream[\w.]*)` \|(.*)\|$", (source / PAGE).read_text("utf-8"), re.MULTILINE)
    return {(module, name) for module, names in rows for name in re.findall(r"`(\w+)`", names)}


PUBLIC = sorted(listed_in(ROOT))


@cache
def interface_of(source, also=()):
    return ask(source, Path(__file__).with_name("interface.py"), [*PUBLIC, *also])


def breaks(old, new):
    """Return a sentence for each way in which the code in `new` could break a user of that in `old`."""
    before = interface_of(old)
    # A name that a public module defined stays public, even where the module imports it from another.
    modules = {f"{module}.{name}" for module, name in PUBLIC}
    names = (offer.removesuffix(" exists").rpartition(".") for offer in before["offers"] if offer.endswith(" exists"))
    after = interface_of(new, tuple((module, name) for module, _, name in names if module in modules))
    lost = [f"no longer: {offer}" for offer in sorted({*before["offers"]} - {*after["offers"]})]
    return lost + [
        f"{path} also requires {demand}"
        for path, demands in before["demands"].items()
        for demand in after["demands"].get(path, ())
        if demand not in demands
    ]


def names_used_in(text):
    """Yield the dotted names that Python or Markdown imports, and those that it puts in backquotes."""
    for statement in re.findall(r"^ *(from tablestream\b\S* import (?:\([^)]*\)|.*))", text, re.MULTILINE):
        (node,) = ast.parse(statement).body
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    yield from re.findall(r"(?:\bimport |`)(tablestream(?:\.\w+)+)", text)


def unlisted(text):
    public = [f"{module}.{name}." for module, name in PUBLIC]
    return [
        name
        for name in names_used_in(text)
        if not any(f"{name}.".startswith(each) or each.startswith(f"{name}.") for each in public)
    ]


def shown_to_users(source):
    """The page itself names what is internal, and so do those for contributors."""
    for_contributors = {source / PAGE, source / "docs" / "architecture.md", source / "docs" / "development.md"}
    patterns = ("README.md", "docs/**/*.md", "examples/**/*.md", "examples/**/*.py", "tests/third_title/site/**/*.py")
    return sorted({path for pattern in patterns for path in source.glob(pattern)} - for_contributors)


def settings_of(source):
    """`make lint` keeps that page true to the settings' definitions."""
    return set(re.findall(r"`((?:TABLESTREAM|STACK)_\w+)`", (source / "docs" / "settings.md").read_text("utf-8")))


@each_release
def test_public_names_and_commands_keep_their_paths_and_signatures(commit):
    assert breaks(released_source(commit), ROOT) == []


@each_release
def test_settings_keep_their_names(commit):
    released = settings_of(released_source(commit))
    assert {"TABLESTREAM_REDIS_URL", "STACK_PORT"} <= released
    assert released - settings_of(ROOT) == set()


def test_every_listed_name_imports_without_a_warning():
    offers = interface_of(ROOT)["offers"]
    assert [(module, name) for module, name in PUBLIC if f"{module}.{name} exists" not in offers] == []


@pytest.mark.parametrize("commit", [None, *RELEASES], ids=lambda commit: (commit or "today")[:7])
def test_the_page_lists_all_that_the_docs_the_examples_and_the_sample_title_use(commit):
    source = released_source(commit) if commit else ROOT
    texts = {str(path.relative_to(source)): path.read_text("utf-8") for path in shown_to_users(source)}
    assert {"README.md", "docs/sdk.md", "examples/run_rust.py", "tests/third_title/site/lanterns/game.py"} <= {*texts}
    assert {path: names for path, text in texts.items() if (names := unlisted(text))} == {}
    if (source / PAGE).exists():
        assert listed_in(source) - {*PUBLIC} == set()


def test_an_unlisted_name_is_noticed_in_code_and_in_prose():
    text = """
        from tablestream.client import (
            Client,
            session,
        )
        from tablestream.titles.lotr.actions import Pass
        import tablestream.hidden
        Call `tablestream.ai.levels.check_level(level)`, which is in `tablestream.ai`.
    """
    assert unlisted(text) == ["tablestream.client.session", "tablestream.hidden", "tablestream.ai.levels.check_level"]


def changed_release(folder, edits):
    """Return a copy of the first release, in whose files the first `old` is replaced by `new`."""
    shutil.copytree(released_source(RELEASES[0]) / "services", folder / "services")
    for name, old, new, *_ in edits:
        path = folder / "services" / "tablestream" / name
        assert old in path.read_text("utf-8")
        path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")
    return folder.resolve()


DEPRECATED = """
def __getattr__(name):
    if name != "rate_interval":
        raise AttributeError(name)
    __import__("warnings").warn("tablestream.ai.intervals.rate_interval has moved", DeprecationWarning)
    return moved

def moved("""
HARMFUL = [
    ("ai/levels.py", "effort: float = 1.0", "effort: float = 2.0", "make_bot has the default effort=1.0"),
    ("ai/levels.py", "(level: str, title: Title,", "(title: Title, level: str,", "make_bot takes level at position 0"),
    ("ai/selfplay.py", "seed: str)", "seed: str, limit: int)", "play_game also requires the argument limit"),
    ("ai/intervals.py", "def rate_interval(", DEPRECATED, "rate_interval exists"),
    ("rules/registry.py", "load_title(title_id: str)", "load_title(title_id: str, /)", "takes title_id by name"),
    ("rules/registry.py", "(PlainError, ValueError)", "(PlainError)", "UnknownTitle derives from ValueError"),
    ("rules/game.py", "NEVER = 3", "NEVER = 4", "Asking.NEVER is 3"),
    ("rules/game.py", "def places(", "def ranks(", "Outcome.places exists"),
    ("rules/chance.py", "    def shuffled(", "    @abstractmethod\n    def shuffled(", "requires the method shuffled"),
    ("client/errors.py", "self.reason =", "self.why =", "ApiError.reason exists"),
    ("client/match.py", "    def undo(", "    async def undo(", "client.Match.undo is called"),
    ("client/clients.py", "def __enter__(", "def _enter(", "Client.__enter__ exists"),
    ("titles/lotr/view.py", "class Marker(Value, ", "class Marker(Value, kw_only=True, ", "view.Marker takes"),
    ("cli/main.py", '"hall-of-fame"', '"hall"', "tablestream hall-of-fame exists"),
    ("cli/admin.py", '"--bot"', '"--robot"', "tablestream admin issue takes --bot as a switch"),
    ("cli/admin.py", 'APP = "app"', 'APP = "application"', "tablestream admin issue takes argument 0 app"),
    ("cli/up.py", '".data"', '"data"', "tablestream up has the default --data="),
]
HARMLESS = [
    ("ai/selfplay.py", "seed: str)", "seed: str, limit: int = 0)"),
    ("ai/levels.py", "title: Title, *, effort", "title: Title, effort"),
    ("rules/game.py", "NEVER = 3", "NEVER = 3\n    SOMETIMES = 4"),
    ("rules/game.py", "window: bool = False", "window: bool = False\n    urgent: bool = False"),
    ("client/clients.py", "    def __enter__(", "    def ping(self, host): ...\n\n    def __enter__("),
    ("cli/admin.py", '"--bot"', '"--bot", "--robot"'),
]


def test_each_kind_of_break_is_noticed(tmp_path):
    found = "\n".join(breaks(released_source(RELEASES[0]), changed_release(tmp_path, HARMFUL)))
    assert [expected for *_, expected in HARMFUL if expected not in found] == []


def test_an_addition_is_no_break(tmp_path):
    assert breaks(released_source(RELEASES[0]), changed_release(tmp_path, HARMLESS)) == []
