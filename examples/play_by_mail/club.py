"""What the site does: it answers mail, and turns Tablestream's events into mail."""

import hashlib
import re
import sqlite3
from email.message import EmailMessage
from pathlib import Path
from typing import Any

from api import Api, Refused

HELP = """Put one of these on the first line of a mail:
  join NAME
  challenge TITLE ADDRESS...   TITLE is one of: {titles}
  web                          for a link to the web table
  delete me
To answer an invitation or a turn, reply and keep the subject."""
NOTICES = {
    "invitation.declined": "Your challenge was declined.",
    "invitation.withdrawn": "An invitation to you has been withdrawn.",
    "turn.timed_out": "Your time ran out, and a move was made for you.",
    "seat.taken_over": "An AI now plays your seat.",
}


def _outcome(result: dict[str, Any], seat: int) -> str:
    """A place says little by itself: a team that loses is first too, and so is everybody in a match just begun."""
    if result["endReason"] == "END_REASON_ABORTED":
        return "The match was called off, and counts for nothing."
    verdict = "You won" if seat in result["countedWinners"] else "You didn't win"
    scores = result["countedScores"]
    return f"{verdict}. Your score is {scores[seat]}, and the best is {max(scores)}."


class Club:
    """It keeps only its members' addresses. All else is asked of Tablestream when it is needed."""

    def __init__(self, api: Api, folder: Path, turn_seconds: int) -> None:
        self._api = api
        self._clock = {"allowance": f"{turn_seconds}s"}
        self._outbox = folder / "outbox"
        self._outbox.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(folder / "members.db", isolation_level=None)
        self._db.execute("CREATE TABLE IF NOT EXISTS members (address TEXT PRIMARY KEY, player_id TEXT UNIQUE)")

    def on_event(self, key: str, event: dict[str, Any]) -> None:
        """Act on a webhook. The same one can come again."""
        player_id, kind = event.get("playerId", ""), event["type"]
        found = self._db.execute("SELECT address FROM members WHERE player_id = ?", [player_id]).fetchone()
        if found is None:
            return
        address, title, match_id = found[0], event.get("title", ""), event.get("matchId", "")
        if kind in ("turn.started", "turn.changed"):
            self._ask(address, player_id, title, match_id)
        elif kind == "turn.deadline_near":
            self._ask(address, player_id, title, match_id, "Time is running out")
        elif kind == "invitation.received":
            (inviter,) = self._names([event["invitation"]["inviterId"]])
            text = f"{inviter} invites you to {self._api.titles[title]['name']}. Reply `accept` or `decline`."
            self._send(key, address, f"An invitation [{event['tableId']}]", text)
        elif kind == "match.finished":
            text = _outcome(event["result"], event["seats"][0])
            self._send(key, address, f"The match is over [{title} {match_id}]", text)
        elif kind == "player.deleted":
            self._db.execute("DELETE FROM members WHERE player_id = ?", [player_id])
        elif kind in NOTICES:
            way_back = " Reply `reclaim` to take it back." * (event.get("occupancy") == "OCCUPANCY_TIMED_OUT")
            self._send(key, address, "News" + f" [{title} {match_id}]" * bool(match_id), NOTICES[kind] + way_back)

    def on_mail(self, message_id: str, address: str, subject: str, text: str) -> None:
        """Carry out the first line of a mail. The same mail can come again, so its id is the request id."""
        key = hashlib.sha256(f"{address} {message_id}".encode()).hexdigest()
        about = found[1].split() if (found := re.search(r"\[(.*)\]", subject)) else []
        verb, *rest = text.strip().partition("\n")[0].split() or [""]
        try:
            answer = self._obey(key, address, [verb.lower(), *rest], about)  # A phone starts a line with a capital.
        except Refused as refusal:
            answer = f"That didn't work: {refusal}"
        if answer:
            self._send(key, address, f"Re: {subject.removeprefix('Re: ')}", answer)

    def _obey(self, key: str, address: str, words: list[str], about: list[str]) -> str:
        call, engine = self._api.call, self._api.engine
        match words, about:
            case ["join", *name], _:
                user = call("MatchmakingService/ExchangeUser", user_id=address, display_name=" ".join(name))
                self._db.execute("REPLACE INTO members VALUES (?, ?)", [address, user["player"]["id"]])
                return f"Welcome.\n\n{self._help()}"
            case ["challenge", title, *others], _ if others:
                table = {"title": title, "seat_count": 1 + len(others), "clock": self._clock, "request_id": key}
                host, *guests = map(self._member, [address, *others])
                call("MatchmakingService/CreateTable", **table, player_id=host, invited_player_ids=guests)
                return "Your challenge has been sent."
            case ["accept" | "decline" as answer], [table_id]:
                method = "JoinTable" if answer == "accept" else "LeaveTable"
                call(f"MatchmakingService/{method}", table_id=table_id, player_id=self._member(address))
                return ""
            case [number], [title, match_id, decision_id] if (
                re.fullmatch("[0-9]{1,6}", number) and title in self._api.titles
            ):
                player_id, move = self._member(address), {"decision_id": decision_id, "option_index": int(number)}
                engine(title, "Act", match_id=match_id, player_id=player_id, request_id=key, **move)
                self._ask(address, player_id, title, match_id)  # No event comes for a further choice in the same turn.
                return ""
            case ["reclaim"], [title, match_id, *_] if title in self._api.titles:
                player_id = self._member(address)
                engine(title, "Act", match_id=match_id, player_id=player_id, request_id=key, control={"reclaim": {}})
                return "The seat is yours again."
            case ["web"], _:
                code = call("MatchmakingService/CreateSignInCode", player_id=self._member(address))["code"]
                return f"This link works once, for a few minutes: {self._api.url}/#/sign-in/{code}"
            case ["delete", "me"], _:
                call("MatchmakingService/DeletePlayer", player_id=self._member(address))
                return "You have been deleted."
        return self._help()

    def _ask(self, address: str, player_id: str, title: str, match_id: str, heading: str = "Your turn") -> None:
        """Mail the question that is open now, if there is one. The event that led here may be old."""
        seen = self._api.engine(title, "GetMatch", match_id=match_id, player_id=player_id, as_text=True)
        update = seen["update"]
        decision = next((each for each in update.get("decisions", []) if each.get("required")), None)
        if decision is None:
            return
        names = self._names([seat.get("playerId", "") for seat in seen["match"]["seats"]])
        options = [f"{index}: {option['label']}" for index, option in enumerate(decision["options"])]
        deadline = next(each.get("deadline") for each in update["awaited"] if each.get("seat", 0) == update["seat"])
        reply = "Reply with a number" + (f" by {deadline[:16].replace('T', ' ')} UTC." if deadline else ".")
        text = "\n".join([seen["text"].format(*names), "", decision["prompt"], *options, "", reply])
        subject = f"{heading} [{title} {match_id} {decision['id']}]"
        self._send(subject, address, subject, text)

    def _send(self, key: str, address: str, subject: str, text: str) -> None:
        """Leave a mail for a mail server to pick up. The same key gives the same file, so a repeat adds none."""
        mail = EmailMessage()
        mail["To"], mail["Subject"] = address, " ".join(subject.split())
        mail.set_content(text, cte="8bit")  # So that the file reads as it is, with `cat`.
        path = self._outbox / hashlib.sha256(f"{address} {key}".encode()).hexdigest()[:32]
        path.write_bytes(mail.as_bytes())
        path.replace(path.with_suffix(".eml"))

    def _member(self, address: str) -> str:
        found = self._db.execute("SELECT player_id FROM members WHERE address = ?", [address]).fetchone()
        if found is None:
            raise Refused("NO_MEMBER", f"{address} is no member. To become one, send `join NAME`.")
        return str(found[0])

    def _names(self, ids: list[str]) -> list[str]:
        players = self._api.call("MatchmakingService/BatchGetPlayers", ids=ids).get("players", [])
        names = {player["id"]: player["displayName"] for player in players}
        return [names.get(each, "The AI") for each in ids]

    def _help(self) -> str:
        return HELP.format(titles=", ".join(self._api.titles))
