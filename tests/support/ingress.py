"""An HTTP server on loopback that answers as a proxy does, with its gateway up or down."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class _Health(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.server.open else 502)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def ingress(stack):
    """The stack's services try it. Set its `open`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Health) as server:
        server.open = True
        stack.settings["entrance_url"] = f"http://127.0.0.1:{server.server_port}/healthz"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()
