"""The guard by itself. Nothing here can connect, or ask DNS."""

import socket
from ipaddress import ip_address, ip_network

import httpcore
import pytest

from tablestream.infra import egress
from tablestream.workers.webhooks.connections import GuardedNetwork

PUBLIC, PUBLIC_V6 = "11.22.33.44", "2a00::1"
NOT_PUBLIC = """
    127.0.0.1 127.255.255.254 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 169.254.0.1 100.64.0.1
    192.0.0.9 192.0.2.1 192.88.99.1 198.18.0.1 224.0.0.1 239.1.1.1 240.0.0.1 255.255.255.255
    :: ::1 fe80::1 fc00::1 fd12::1 fec0::1 ff02::1 ff0e::1 2001:db8::1 3fff::1 100::1
    ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::127.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b::127.0.0.1 64:ff9b:1::1
    2002:7f00:1::1 2001:0:a00:1::1
"""


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """What each look-up of a name gives, in turn."""
    answers = {}

    def getaddrinfo(name, *_):
        if not answers.get(name):
            raise socket.gaierror
        return [(0, 0, 0, "", (address, 0)) for address in answers[name].pop(0)]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return answers


@pytest.fixture(autouse=True)
def dialled(monkeypatch):
    """The addresses to which a connection would have been made."""
    addresses = []

    async def connect_tcp(_, host, *__):
        addresses.append(host)
        raise httpcore.ConnectError

    monkeypatch.setattr(httpcore.AnyIOBackend, "connect_tcp", connect_tcp)
    return addresses


def allowed(addresses, *networks):
    return [each for each in addresses if egress.is_allowed(ip_address(each), [*map(ip_network, networks)])]


def test_only_public_addresses_are_allowed_however_they_are_wrapped():
    public = [PUBLIC, PUBLIC_V6, f"::ffff:{PUBLIC}", f"64:ff9b::{PUBLIC}"]
    assert allowed([*public, *NOT_PUBLIC.split()]) == public


def test_the_operator_allows_just_the_networks_that_they_name():
    expected = ["10.0.0.1", "fd12::1", "::ffff:10.0.0.1", "64:ff9b::10.0.0.1"]
    assert allowed(NOT_PUBLIC.split(), "10.0.0.0/24", "fd00::/8") == expected


@pytest.mark.parametrize(
    "host",
    [
        "127.0.0.1",
        "127.1",
        "2130706433",
        "0x7f000001",
        "0177.0.0.1",
        "0",
        "[::1]",
        "[::ffff:7f00:1]",
        "LOCALHOST",
        "a.localhost.",
    ],
)
async def test_every_spelling_of_loopback_is_refused(host, dialled):
    with pytest.raises(egress.AddressNotAllowed):
        await GuardedNetwork([]).connect_tcp(egress.parse_url(f"http://{host}/").host, 80)
    assert dialled == []


async def test_a_name_is_judged_at_each_connection_which_goes_to_the_addresses_that_were_judged(names, dialled):
    names["site.test"] = [["10.0.0.1", PUBLIC_V6, "127.0.0.1", PUBLIC], ["127.0.0.1"]]
    network = GuardedNetwork([])
    for failure in (httpcore.ConnectError, egress.AddressNotAllowed, socket.gaierror):
        with pytest.raises(failure):
            await network.connect_tcp("site.test", 443)
    assert dialled == [PUBLIC_V6, PUBLIC]


@pytest.mark.parametrize(
    ("url", "problem"),
    [
        ("", "must start with"),
        ("site.test/hook", "must start with"),
        ("file:///etc/hosts", "must start with"),
        ("https://" + "a" * 2000, "at most 2000"),
        ("https://bücher.test/", "Punycode"),
        ("https://site.test/a b", "no space"),
        ("https://site.test/\r\nx: y", "no space"),
        ("https://site.test\\@127.0.0.1/", "backslash"),
        ("https://user:word@site.test/", "no user name"),
        *((f"https://{place}/", "valid host and port") for place in ("", "a..test", "a.test:0", "a.test:65536")),
        *((f"https://{place}/", "valid host and port") for place in ("a.test:x", "[::1", "[fe80::1%25lo]", "a%2eb")),
        (f"https://{'a' * 64}.test/", "valid host and port"),
    ],
)
def test_a_bad_url_is_refused_with_its_fault(url, problem):
    with pytest.raises(egress.BadUrl, match=problem):
        egress.parse_url(url)


def test_a_url_is_taken_apart():
    assert egress.parse_url("HTTPS://Site.test?a=b#c") == ("https", "site.test", 443, "Site.test", "/?a=b")
    assert egress.parse_url("http://[2a00::1]:81/a") == ("http", PUBLIC_V6, 81, "[2a00::1]:81", "/a")
