"""The play-by-mail example, through a restart of each side and of both; and the app author's guide."""

import email
import email.policy
import json
import os
import re
import secrets
import sqlite3
import subprocess
import sys
import time
import urllib.request
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
from standardwebhooks import Webhook

from tablestream.api.v1.control_pb2 import Control
from tablestream.api.v1.players_pb2 import ACCOUNT_ROLE_APP, IssueCredentialRequest
from tablestream.api.v1.tables_pb2 import JoinTableRequest
from tablestream.client import Client
from tablestream.infra.app_events import EventType
from tablestream.runtime.embedded.children import Child
from tablestream.runtime.local_stack import temporary_stack
from tablestream.runtime.operator import is_running, operator_token
from tests.support.ports import free_port

SERVER = Path(__file__).parents[2] / "examples" / "play_by_mail" / "server.py"
GUIDE = Path(__file__).parents[2] / "docs" / "apps.md"
ADA, BEN = "ada@example.org", "ben@example.org"


def until(check):
    deadline = time.monotonic() + 90
    while not (found := check()):
        assert time.monotonic() < deadline, "the awaited condition never came true"
        time.sleep(0.01)
    return found


class Site:
    def __init__(self, stack, folder):
        self.stack, self.folder, self.port, self.files, self.unread = stack, folder, free_port(), set(), []
        with Client(stack.address, token=operator_token(stack.settings)) as operator:
            request = IssueCredentialRequest(role=ACCOUNT_ROLE_APP, display_name="Mail club")
            self.credential = operator.matchmaking.IssueCredential(request).credential
        command = [sys.executable, SERVER, "--api", f"http://{stack.http_address}", "--port", str(self.port)]
        env = os.environ | {"TABLESTREAM_CREDENTIAL": self.credential}
        self.process = Child("the site", [*map(str, command), "--data", str(folder)], folder / "site.log", env=env)

    def post(self, path, body, headers=()):
        request = urllib.request.Request(
            f"http://127.0.0.1:{self.port}{path}", json.dumps(body).encode(), dict(headers)
        )
        try:
            return urllib.request.urlopen(request).status
        except OSError as error:
            return getattr(error, "code", None)

    def write(self, sender, text, subject=""):
        """Deliver a mail as a mail server would: again and again, until it is taken."""
        mail = {"id": secrets.token_hex(8), "from": sender, "subject": subject, "text": text}
        until(lambda: self.post("/mail", mail) == 204)
        return mail

    def read(self, subject, to=None):
        """Wait for an unread mail whose subject starts so."""

        def arrived():
            for path in {*self.folder.glob("outbox/*.eml")} - self.files:
                self.files.add(path)
                self.unread.append(email.message_from_bytes(path.read_bytes(), policy=email.policy.default))
            return [mail for mail in self.unread if re.match(subject, mail["Subject"]) and to in (None, mail["To"])]

        self.unread.remove(mail := until(arrived)[0])
        return mail

    def start_tablestream(self):
        self.stack.process.start()
        until(lambda: is_running(self.stack.data))


@pytest.fixture(scope="module")
def stack():
    with temporary_stack(
        {
            "webhook_allowed_networks": "127.0.0.1",
            "app_relay_seconds": 0.01,
            "webhook_timeout_seconds": 3,
            "webhook_retry_seconds": 0.1,
        }
    ) as started:
        yield started


@pytest.fixture
def site(stack, tmp_path):
    with (site := Site(stack, tmp_path)).process:
        for address, name in ((ADA, "Ada"), (BEN, "Ben {0}")):
            site.write(address, f"join {name}", "Hello")
            assert site.read("Re: Hello", address).get_content().startswith("Welcome.")
        yield site


def test_a_match_is_played_to_its_end_by_mail_though_each_side_is_restarted(site):
    site.write(ADA, f"challenge lotr {BEN}")
    invitation = site.read("An invitation", BEN)
    assert invitation.get_content().startswith("Ada invites you to ")

    # The match starts while the site is down, and Tablestream stops before it could tell it.
    site.process.kill()
    with Client(site.stack.address, credential=site.credential) as app:
        table_id = re.search(r"\[(.*)\]", invitation["Subject"])[1]
        app.as_user(BEN, "Ben {0}").matchmaking.JoinTable(JoinTableRequest(table_id=table_id))
    site.stack.process.stop(30)
    site.start_tablestream()
    site.process.start()

    moves = 0
    while (mail := site.read("Your turn|The match is over"))["Subject"].startswith("Your turn"):
        assert "Ben {0}" in mail.get_content()
        assert "\n0: " in mail.get_content()
        if (moves := moves + 1) == 5:
            site.process.kill()
            site.process.start()
        sent = site.write(mail["To"], "0\n\n> quoted text", f"Re: {mail['Subject']}")
        if moves == 1:
            assert site.post("/mail", repeated := sent) == 204
    other = site.read("The match is over")
    assert moves > 5
    assert {mail["To"], other["To"]} == {ADA, BEN}
    assert repeated["subject"] not in [each["Subject"] for each in site.unread]
    assert re.match("You (won|didn't win). Your score is ", mail.get_content())


def test_a_member_declines_gets_a_link_to_the_web_table_and_leaves(site):
    site.write(ADA, f"challenge elgrande {BEN}")
    site.write(BEN, "Decline", site.read("An invitation", BEN)["Subject"])
    assert "declined" in site.read("News", ADA).get_content()
    site.write(ADA, f"challenge chess {BEN}", "Chess")
    assert site.read("Re: Chess").get_content().startswith("That didn't work: ")
    site.write(BEN, "web", "Link")
    assert f"http://{site.stack.http_address}/#/sign-in/" in site.read("Re: Link").get_content()
    site.write(BEN, "delete me")

    def forgotten():
        site.write(ADA, f"challenge elgrande {BEN}", "Again")
        return f"{BEN} is no member" in site.read("Re: Again").get_content()

    until(forgotten)


def test_a_match_that_the_site_aborts_is_told_as_such(site):
    site.write(ADA, f"challenge elgrande {BEN}")
    site.write(BEN, "accept", site.read("An invitation", BEN)["Subject"])
    match_id = re.search(r"m_\w+", site.read("Your turn")["Subject"])[0]
    with Client(site.stack.address, credential=site.credential) as app:
        app.match("elgrande", match_id).control(Control(end={"abort": True}))
    assert "called off" in site.read("The match is over", ADA).get_content()


def test_the_app_authors_guide_runs_as_printed(site):
    script = "".join(re.findall(r"^```sh\n(.*?)^```", GUIDE.read_text("utf-8"), re.MULTILINE | re.DOTALL))
    # The guide's pause is enough for a reader, but not for a machine that is running other tests.
    script = script.replace(
        "sleep 1", "until call v1.AppService/ListEvents '{}' | grep -q turn.started; do sleep 0.1; done"
    )
    env = os.environ | {"API": f"http://{site.stack.http_address}", "CREDENTIAL": site.credential}
    printed = subprocess.run(["bash", "-ec", script], env=env, capture_output=True, text=True, timeout=90).stdout
    assert re.findall(r'^\["([a-z.]+)"', printed, re.MULTILINE) == [
        "invitation.received", "invitation.accepted", "match.started", "match.started", "turn.started"
    ]  # fmt: skip
    assert re.search(r'Galicia.*"version": ?2.*"version": ?3.*/#/sign-in/\w{10}/match/elgrande/m_', printed, re.DOTALL)
    assert '"code"' not in printed


def test_the_guide_lists_every_type_of_event():
    table = GUIDE.read_text("utf-8").partition("| `type` |")[2].partition("\n\n")[0]
    assert set(re.findall(r"`([a-z]+\.[a-z_]+)`", table)) == set(EventType)


def test_an_unsigned_event_is_refused_and_one_that_a_repeat_would_not_help_is_taken(site):
    with closing(sqlite3.connect(site.folder / "members.db")) as members:
        (player_id,) = members.execute("SELECT player_id FROM members").fetchone()
    body = {"data": {"type": "turn.started", "playerId": player_id, "title": "lotr", "matchId": "lost-in-a-restore"}}
    assert site.post("/webhook", body) == 400
    now = datetime.now(UTC)
    signature = Webhook((site.folder / "secret").read_text()).sign("id", now, json.dumps(body))
    headers = {"webhook-id": "id", "webhook-timestamp": str(int(now.timestamp())), "webhook-signature": signature}
    assert site.post("/webhook", body, headers) == 204
