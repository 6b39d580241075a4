"""Makes Lanterns available to tests. `site/` is laid out as pip would install an outside package."""

import os
import sys
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from unittest import mock

from tablestream.rules import registry

SITE = Path(__file__).resolve().parent / "site"


def python_path():
    """Return the PYTHONPATH under which a subprocess finds the title."""
    return os.pathsep.join(filter(None, [str(SITE), os.environ.get("PYTHONPATH")]))


@contextmanager
def installed():
    """Register the title meanwhile, in this process and those that it starts."""
    with mock.patch.dict(os.environ, PYTHONPATH=python_path()), mock.patch.object(sys, "path", [str(SITE), *sys.path]):
        registry._entry_points.cache_clear()
        try:
            yield registry.load_title("lanterns")
        finally:
            registry._entry_points.cache_clear()
            registry.load_title.cache_clear()


# Importable without being registered: `from tests.third_title.install import TITLE, values`.
with mock.patch.object(sys, "path", [str(SITE), *sys.path]):
    TITLE = import_module("lanterns.title").TITLE
    values = import_module("lanterns.values")
