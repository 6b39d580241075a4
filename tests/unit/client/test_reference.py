"""The reference's generator, and the agreement between the SDK and the tables of refusals."""

import re
import subprocess
import sys

from scripts import generate_reference
from tablestream.client import ApiError
from tablestream.client.retries import STALE_TOKEN, passing
from tablestream.infra.errors import Retry

REASONS = [reason for table in generate_reference.reason_tables() for reason in table]


def test_the_sdk_repeats_only_what_the_reference_says_may_be_repeated():
    repeated = [reason for reason in REASONS if passing(ApiError(reason.code, reason.name, ""))]
    assert {reason.retry for reason in repeated} == {Retry.SAME}
    assert {reason.name for reason in REASONS if reason.retry is Retry.NEW_TOKEN} == STALE_TOKEN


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
