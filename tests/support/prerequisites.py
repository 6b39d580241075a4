"""What a test does when the machine lacks something that it needs."""

import os

import pytest


def in_ci():
    return os.environ.get("CI", "").lower() in ("true", "1")


def missing(what):
    """Skip the test, but in CI fail it."""
    (pytest.fail if in_ci() else pytest.skip)(f"needs {what}")
