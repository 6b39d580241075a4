"""The examples in docs/web.md and docs/websocket.md, run as they are written."""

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
from deno import find_deno_bin

from tablestream.cli.local_stack import local_stack
from tablestream.gateway.pages import STATIC
from tests.support.browser import Traffic, chromium
from tests.support.prerequisites import missing

pytestmark = pytest.mark.timeout(400)

DOCS = Path(__file__).resolve().parents[2] / "docs"


def example(language, stack, page="web.md"):
    manual = (DOCS / page).read_text("utf-8")
    return re.search(f"```{language}\n(.*?)```", manual, re.DOTALL)[1].replace("127.0.0.1:8080", stack.http_address)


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
        traffic = Traffic().record(page, "lotr")
        page.goto(allowed)
        page.evaluate("import('./client.js')")
        assert re.fullmatch(r"The team scored \d+\.", said[-1])
        assert traffic.sockets == []

        shutil.copytree(STATIC / "transport", folder / "transport")
        traffic, said[:] = Traffic().record(page, "lotr"), []
        page.reload()
        page.evaluate("import('./client.js')")
        assert re.fullmatch(r"The team scored \d+\.", said[-1])
        assert (len(traffic.sockets), traffic.calls) == (1, [])


def test_the_transport_example_runs_outside_a_browser_and_then_exits(running, tmp_path):
    script = example("js", running).replace("./transport.js", (STATIC / "transport.js").as_uri())
    # Without `Act` and `Watch`, only a socket can play.
    only_sockets = (
        "const real = fetch; fetch = (url, more) => /(Act|Watch)$/.test(url) ? Deno.exit(1) : real(url, more);"
    )
    env = {**os.environ, "no_proxy": "127.0.0.1", "DENO_NO_UPDATE_CHECK": "1"}
    command = [find_deno_bin(), "eval", "--no-config", only_sockets + script]
    said = subprocess.run(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert re.fullmatch(r"The team scored \d+\.\n", said)


def test_a_match_is_played_in_json_on_a_bare_websocket(running, tmp_path):
    (script := tmp_path / "socket.js").write_text(example("js", running, "websocket.md"), "utf-8")
    command = [find_deno_bin(), "run", f"--allow-net={running.http_address}", script]
    done = subprocess.run(command, env={"DENO_DIR": str(tmp_path)}, capture_output=True, text=True, timeout=200)
    assert re.fullmatch(r"The team scored \d+\.\n", done.stdout), done.stderr
