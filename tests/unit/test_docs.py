"""The links and the source paths in the README and the docs lead to something."""

import re
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
SOURCE = ROOT / "services" / "tablestream"
# Pages name a file from the repository's root, from the package, or from a title's folder.
BASES = [ROOT, SOURCE, SOURCE / "titles" / "elgrande", SOURCE / "titles" / "lotr"]
FOLDERS = ["benchmarks", "deploy", "docs", "examples", "proto", "scripts", "services", "tests"]
FOLDERS += [package.parent.name for base in BASES[1:] for package in base.glob("*/__init__.py")]
MADE_BY_COMMANDS = {"deploy/wheels"}


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text("utf-8"))


def code_in(page):
    return " ".join(code for _, code in re.findall(r"(?s)(`+)(.+?)\1", page.read_text("utf-8")))


@cache
def anchors(page):
    """Return the anchors that GitHub gives a page's headings."""
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_every_relative_link_leads_to_a_file_and_a_heading():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page))]
    assert len(links) > 100
    assert [(page.name, link) for page, link in links if not leads_somewhere(page, link)] == []


def test_every_source_path_exists():
    """A path starts with one of the project's folders. One with a word in capitals, such as `ID`, is a pattern."""
    pattern = rf"(?<![\w./-])(?:{'|'.join(FOLDERS)})/[\w./*-]*[\w/*]"
    paths = {(page.name, path) for page in PAGES for path in re.findall(pattern, code_in(page))}
    named = [(name, path) for name, path in paths if path not in MADE_BY_COMMANDS and not re.search("[A-Z]{2}", path)]
    assert len(named) > 50
    assert sorted((name, path) for name, path in named if not any(any(base.glob(path)) for base in BASES)) == []
