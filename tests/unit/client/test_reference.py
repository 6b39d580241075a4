"""The reference's generator."""

import re
import subprocess
import sys

from scripts import generate_reference
from tablestream.infra.errors import Retry
from tests.support.refusing import REASONS


def test_the_introduction_explains_every_value_of_retry():
    text = generate_reference.INTRODUCTION.read_text("utf-8")
    assert re.findall(r"^\| `([a-z_]+)` \|", text, re.MULTILINE) == ["retry", *Retry]


def test_the_pages_name_every_reason_link_to_what_exists_and_are_checked(tmp_path):
    pages = {(tmp_path / path).resolve(): text for path, text in generate_reference.generate().items()}
    assert all(f"| `{reason.name}` |" in pages[tmp_path.resolve() / "api.md"] for reason in REASONS)
    links = [(path, *link) for path, text in pages.items() for link in re.findall(r"\]\(([^)#]*)#([^)]+)\)", text)]
    assert len(links) > 100
    for path, target, anchor in links:
        headings = re.findall(r"^#+ (.+)", pages[(path.parent / target).resolve() if target else path], re.MULTILINE)
        assert anchor in {heading.lower().replace(".", "") for heading in headings}

    command = [sys.executable, generate_reference.__file__, "--docs", tmp_path, "--check"]
    assert "api.md" in subprocess.run(command, capture_output=True, text=True).stderr
    assert list(tmp_path.iterdir()) == []
