"""The files, the headers that guard them, and other origins."""

import pytest

from tablestream.errors import PlainError
from tablestream.gateway.settings import GatewaySettings
from tablestream.infra.config.settings import load
from tablestream.rules.registry import title_ids
from tests.integration.gateway.wire import MATCHMAKING


async def test_pages_come_with_a_strict_policy_and_need_no_service(gateway):
    http = await gateway()
    for path in ("/", "/healthz", *(f"/titles/{title}/board.js" for title in title_ids())):
        answer = await http.get(path)
        assert answer.status_code == 200
        assert answer.headers["content-security-policy"].startswith("default-src 'none'; script-src 'self';")
        assert "unsafe" not in answer.headers["content-security-policy"]


async def test_a_method_without_side_effects_is_not_answered_to_get(stack, gateway):
    await stack.start("matchmaking")
    http, path = await gateway(), f"{MATCHMAKING}/ListTitles"
    query, headers = {"encoding": "json", "message": "{}"}, {"content-type": "application/json"}
    assert (await http.get(path, params=query, headers=headers)).status_code == 405
    assert (await http.post(path, json={})).status_code == 200


async def test_nothing_outside_the_web_folders_is_served(gateway):
    http = await gateway()
    for path in ("/%2e%2e/app.py", "/titles/elgrande/%2e%2e/title.py", "/titles/chess/board.js", "/%00"):
        assert (await http.get(path)).status_code == 404


@pytest.mark.parametrize(
    ("setting", "allowed"),
    [
        (None, None),
        ("https://b.example", None),
        ("https://b.example, HTTPS://A.example/", "https://a.example"),
        ("*", "*"),
    ],
)
async def test_another_origin_is_let_in_only_by_the_setting(gateway, setting, allowed):
    http = await gateway(allowed_origins=setting)
    asking = {"access-control-request-method": "POST", "access-control-request-headers": "authorization,x-match-id"}
    answer = await http.options(f"{MATCHMAKING}/ListTitles", headers={"origin": "https://a.example", **asking})
    assert answer.headers.get("access-control-allow-origin") == allowed
    assert answer.is_success == bool(allowed)


def test_an_origin_without_its_scheme_is_explained():
    with pytest.raises(PlainError, match=r"TABLESTREAM_ALLOWED_ORIGINS is wrong: write each origin as https://host"):
        load(GatewaySettings, allowed_origins="a.example")
