"""The examples in docs/web.md, run as they are written."""

import os
import re
import shutil
import subprocess
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest

from tablestream.cli.local_stack import local_stack
from tests.support.browser import chromium
from tests.support.prerequisites import missing

pytestmark = pytest.mark.timeout(400)

MANUAL = (Path(__file__).resolve().parents[2] / "docs" / "web.md").read_text("utf-8")


def example(language, stack):
    return re.search(f"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1].replace("127.0.0.1:8080", stack.http_address)


@contextmanager
def serving(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """An author's own folder, served from an origin that the gateway allows and from one that it doesn't."""
    folder = tmp_path_factory.mktemp("site")
    with serving(folder) as allowed, serving(folder) as stranger:
        yield folder, allowed, stranger


@pytest.fixture(scope="module")
def running(site):
    with local_stack({"allowed_origins": site[1]}) as stack:
        yield stack


def test_the_curl_commands_begin_a_match(running):
    if not (shutil.which("curl") and shutil.which("jq")):
        missing("curl and jq")
    env = {**os.environ, "no_proxy": "127.0.0.1"}
    done = subprocess.run(["bash", "-e", "-c", example("sh", running)], env=env, capture_output=True, text=True)
    *_, last_option, answer = done.stdout.splitlines()
    assert "13" in last_option
    assert answer == '{"version":2}'


def test_a_page_from_another_origin_plays_a_match_only_if_that_origin_is_allowed(running, site):
    folder, allowed, stranger = site
    (folder / "transport.js").write_bytes(
        httpx.get(f"http://{running.http_address}/transport.js", trust_env=False).content
    )
    (folder / "client.js").write_text(example("js", running), "utf-8")
    (folder / "index.html").write_text("<!doctype html><title>Another client</title>", "utf-8")
    with chromium() as browser:
        page, said = browser.new_page(), []
        page.on("console", lambda line: said.append(line.text))
        page.goto(stranger)
        with pytest.raises(Exception, match="can't be reached"):
            page.evaluate("import('./client.js')")
        assert any("blocked by CORS policy" in line for line in said)
        page.goto(allowed)
        page.evaluate("import('./client.js')")
        assert re.fullmatch(r"The team scored \d+\.", said[-1])
