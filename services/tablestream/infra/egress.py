"""The guard on requests to URLs that apps choose: only public addresses, and networks that the operator allows."""

import asyncio
import re
import socket
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import NamedTuple, TypeAlias
from urllib.parse import urlsplit

Address: TypeAlias = IPv4Address | IPv6Address
Network: TypeAlias = IPv4Network | IPv6Network

MAX_URL_CHARACTERS = 2000

_NAME = re.compile(r"(?=.{1,254}$)([a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?")
_LOOPBACK = (ip_address("127.0.0.1"), ip_address("::1"))
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
_NOT_PUBLIC = [
    # Python's versions disagree about these: protocol assignments, Teredo, 6to4 and its relays, and documentation.
    *map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20")),
    ip_network("168.63.129.16/32"),  # On Azure, the machine's own host.
]
_LOOK_UPS = ThreadPoolExecutor(1024, "look-up")
"""A look-up can't be cancelled. Threads are made as needed, so that one app's dead name server holds up no other's."""


class BadUrl(ValueError):
    """A URL that can't be posted to. The message goes on from its name: "must start with…"."""


class AddressNotAllowed(Exception):
    """None of a host's addresses may be connected to."""


class Target(NamedTuple):
    """The parts of a URL. The guard and the connection both use these, so that they can't read it differently."""

    scheme: str
    host: str
    port: int
    authority: str
    """The `Host` header."""
    path: str
    """With the query."""


def parse_url(url: str) -> Target:
    """Return where a URL points."""
    if len(url) > MAX_URL_CHARACTERS:
        raise BadUrl(f"must be at most {MAX_URL_CHARACTERS} characters")
    if not url.lower().startswith(("https://", "http://")):
        raise BadUrl("must start with `https://` or `http://`")
    if not re.fullmatch(r"[!-~]+", url) or "\\" in url:
        raise BadUrl("must be ASCII with no space or backslash: use Punycode in the host, and `%` escapes in the path")
    try:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port
    except ValueError:
        raise BadUrl("must have a valid host and port") from None
    if "@" in parts.netloc:
        raise BadUrl("must have no user name or password")
    if port == 0 or "%" in host or not (_NAME.fullmatch(host) or _literal(host)):
        raise BadUrl("must have a valid host and port")
    path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    return Target(parts.scheme, host, port or (443 if parts.scheme == "https" else 80), parts.netloc, path)


def is_allowed(address: Address, networks: Sequence[Network]) -> bool:
    """Return whether an address is public, or in one of the networks."""
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in _NAT64):
        address = IPv4Address(address.packed[-4:])
    if any(address in network for network in networks):
        return True
    unicast = address in _GLOBAL_UNICAST if address.version == 6 else not address.is_multicast
    return unicast and address.is_global and not any(address in network for network in _NOT_PUBLIC)


async def allowed_addresses(host: str, networks: Sequence[Network]) -> list[Address]:
    """Return those of a host's addresses that may be used. Connect to these: a second look-up could give others.

    Raises `AddressNotAllowed` if there are only others, and `socket.gaierror` if there are none.
    """
    if literal := _literal(host):
        found: Sequence[Address] = [literal]
    elif host.removesuffix(".").rpartition(".")[2] == "localhost":
        found = _LOOPBACK
    else:
        found = await look_up(host)
    if allowed := [address for address in found if is_allowed(address, networks)]:
        return allowed
    raise AddressNotAllowed


async def look_up(name: str) -> list[Address]:
    """Return a name's addresses, in the system's order of preference."""
    loop = asyncio.get_running_loop()
    found = await loop.run_in_executor(_LOOK_UPS, socket.getaddrinfo, name, None, 0, socket.SOCK_STREAM)
    return [ip_address(place[0]) for *_, place in found]


def _literal(host: str) -> Address | None:
    with suppress(ValueError):
        return ip_address(host)
    with suppress(OSError):
        return IPv4Address(socket.inet_aton(host))  # The old forms, such as 127.1 and 0x7f000001.
    return None
