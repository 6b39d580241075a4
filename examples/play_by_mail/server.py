"""A play-by-mail site on Tablestream's webhooks and plain HTTP. It holds no stream open."""

import argparse
import json
import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from api import Api, Refused
from club import Club
from standardwebhooks import Webhook, WebhookVerificationError

MAX_BODY_BYTES = 1 << 20


def webhook_secret(api: Api, url: str, path: Path) -> str:
    """Create the webhook at the first start. Later, Tablestream goes on from where it had got to."""
    if not path.exists():
        made = api.call("AppService/CreateWebhook", url=url, request_id=url)
        (part := path.with_suffix(".part")).write_text(made["secret"])
        part.replace(path)
    return path.read_text()


def handler(club: Club, webhook: Webhook) -> type[BaseHTTPRequestHandler]:
    """Return the two routes. Each answers only once its work is done, so what fails halfway is sent again."""

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_POST(self) -> None:
            try:
                status = self._take(self.rfile.read(min(int(self.headers["content-length"]), MAX_BODY_BYTES)))
            except Refused as refusal:
                # A repeat would be refused too, and meanwhile hold up the match's later events.
                self.log_error("dropped an event: %s", refusal.reason)
                status = 204
            except (WebhookVerificationError, KeyError, TypeError, ValueError):
                status = 400
            except OSError:
                status = 503
            self.send_response(status)
            self.end_headers()

        def _take(self, body: bytes) -> int:
            if self.path == "/webhook":
                club.on_event(self.headers["webhook-id"], webhook.verify(body, dict(self.headers))["data"])
            elif self.path == "/mail":
                mail = json.loads(body)
                club.on_mail(mail["id"], mail["from"], mail.get("subject", ""), mail["text"])
            else:
                return 404
            return 204

    return Handler


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Set TABLESTREAM_CREDENTIAL to an app's credential.")
    parser.add_argument("--api", default="http://127.0.0.1:8080", help="Tablestream's HTTP address")
    parser.add_argument("--port", type=int, default=8090, help="where to listen, on loopback")
    parser.add_argument("--data", type=Path, default=Path("mail-data"), help="the folder for members and outgoing mail")
    parser.add_argument("--turn-seconds", type=int, default=3 * 86_400)
    arguments = parser.parse_args()
    credential = os.environ.get("TABLESTREAM_CREDENTIAL") or parser.error("Set TABLESTREAM_CREDENTIAL.")
    os.umask(0o077)  # The folder holds the webhook's secret, and mail with players' hands.
    try:
        api = Api(arguments.api, credential)
        club = Club(api, arguments.data, arguments.turn_seconds)
        secret = webhook_secret(api, f"http://127.0.0.1:{arguments.port}/webhook", arguments.data / "secret")
    except (OSError, Refused) as error:
        sys.exit(f"Tablestream at {arguments.api}: {error}")
    with HTTPServer(("127.0.0.1", arguments.port), handler(club, Webhook(secret))) as server:
        print(f"Listening on port {arguments.port}.", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
