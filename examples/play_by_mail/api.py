"""Calls Tablestream as an app, with JSON over plain HTTP."""

import json
import time
import urllib.error
import urllib.request
from typing import Any


class Refused(Exception):
    """The server has refused a call, and repeating it won't help."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class Api:
    """An app's connection. A failure that may pass is raised as an `OSError`."""

    def __init__(self, url: str, credential: str) -> None:
        self.url = url.rstrip("/")
        self._credential = credential
        self._token, self._renew_time = "", 0.0
        titles = self.call("MatchmakingService/ListTitles")["titles"]
        self.titles = {title["id"]: title for title in titles}

    def call(self, method: str, **request: Any) -> Any:
        """Call `SERVICE/METHOD` of the package `tablestream.api.v1`."""
        return self._signed(f"tablestream.api.v1.{method}", request)

    def engine(self, title: str, method: str, **request: Any) -> Any:
        """Call a method of a title's engine."""
        return self._signed(f"{self.titles[title]['service']}/{method}", request)

    def _signed(self, path: str, request: dict[str, Any]) -> Any:
        if time.time() > self._renew_time:
            grant = self._post("tablestream.api.v1.MatchmakingService/RefreshToken", {"credential": self._credential})
            self._token, self._renew_time = grant["token"], time.time() + 600
        return self._post(path, request)

    def _post(self, path: str, request: dict[str, Any]) -> Any:
        headers = {"content-type": "application/json", "authorization": f"Bearer {self._token}"}
        sent = urllib.request.Request(f"{self.url}/{path}", json.dumps(request).encode(), headers)
        try:
            with urllib.request.urlopen(sent, timeout=5) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            if error.code == 401:
                self._renew_time = 0
            if error.code in (401, 502, 503, 504):
                raise
            refusal = json.load(error)
            info = refusal["details"][0]["debug"]
            if info["metadata"]["retry"] in ("yes", "if_idempotent"):
                raise
            raise Refused(info["reason"], refusal["message"]) from None
