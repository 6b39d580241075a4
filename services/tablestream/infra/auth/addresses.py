"""Finds a caller's network address, trusting only the proxies and gateways that the settings name."""

import hmac
import ipaddress
from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import unquote

from tablestream.infra.config.settings import ProxySettings

FORWARDED_FOR = "x-forwarded-for"
_VOUCHED = "x-gateway-client"


def forwarded_address(values: Iterable[str], settings: ProxySettings) -> str | None:
    """Return the address that the outermost trusted proxy saw. Earlier entries are the client's own, and untrusted."""
    hops = [hop.strip() for value in values for hop in value.split(",")]
    return hops[-settings.trusted_proxies] if 0 < settings.trusted_proxies <= len(hops) else None


def vouch_for(address: str, settings: ProxySettings) -> list[tuple[str, str]]:
    """Return the headers in which a gateway passes on its caller's address."""
    # Services that stand behind the same proxies as the gateway count as many entries back.
    headers = [(FORWARDED_FOR, ", ".join([address] * max(1, settings.trusted_proxies)))]
    if settings.gateway_key is not None:
        headers.append((_VOUCHED, f"{_signature(address, settings.gateway_key.get_secret_value())} {address}"))
    return headers


def caller_address(peer: str, headers: Sequence[tuple[str, Any]], settings: ProxySettings) -> str:
    """Return the address by which a caller with no token is rate-limited, the same by gRPC and by the gateway."""
    if settings.gateway_key is not None:
        signature, _, address = next((value for name, value in headers if name == _VOUCHED), "").partition(" ")
        if hmac.compare_digest(
            signature.encode(), _signature(address, settings.gateway_key.get_secret_value()).encode()
        ):
            return network_of(address)
    forwarded = forwarded_address((value for name, value in headers if name == FORWARDED_FOR), settings)
    return network_of(forwarded or unquote(peer).partition(":")[2].rpartition(":")[0].strip("[]"))


def _signature(address: str, key: str) -> str:
    return hmac.digest(key.encode(), address.encode(), "sha256").hex()


def network_of(address: str) -> str:
    """Return what an address is counted as. One IPv6 subscriber has a whole /64, so that counts as one address."""
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return f"address:{address[:64]}"
    if isinstance(parsed, ipaddress.IPv6Address):
        return f"address:{parsed.ipv4_mapped or ipaddress.IPv6Address(int(parsed) >> 64 << 64)}"
    return f"address:{parsed}"
