"""Gives the proxy a certificate: the operator's, or a self-signed one."""

import re
import ssl
import tempfile
from ipaddress import ip_address
from pathlib import Path

from deploy.control.options import StackOptions
from deploy.control.programs import run
from deploy.control.state import State
from tablestream.errors import PlainError

_DAYS = 825  # The longest that Apple's systems accept.
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def public_certificate(state: State) -> Path:
    """Return the file that clients trust, if the certificate is self-signed."""
    return state.folder / "certificate.pem"


def check_own_certificate(options: StackOptions) -> None:
    """Refuse a certificate and key that the proxy couldn't use."""
    if options.tls_certificate is None and options.tls_key is None:
        return
    if options.tls_certificate is None or options.tls_key is None:
        raise PlainError("Set both STACK_TLS_CERTIFICATE and STACK_TLS_KEY, or neither.")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(options.tls_certificate, options.tls_key, lambda: "")
    except OSError:
        raise PlainError(
            "STACK_TLS_CERTIFICATE and STACK_TLS_KEY must be PEM files that belong together, with no passphrase."
        ) from None


def install_certificate(state: State, options: StackOptions) -> None:
    """Put the right certificate in place. A running proxy takes it up by itself."""
    if options.tls_certificate and options.tls_key:
        state.self_signed_for = []
        _install(state, options.tls_certificate, options.tls_key)
        return
    names = list(dict.fromkeys([*_LOOPBACK, *re.findall(r"[^, ]+", options.tls_names.lower())]))
    if names != state.self_signed_for or not (state.folder / "proxy" / "tls.pem").exists():
        state.self_signed_for = names
        sign_afresh(state)


def sign_afresh(state: State) -> None:
    """Replace the self-signed certificate and its key."""
    with tempfile.TemporaryDirectory(dir=state.folder) as scratch:
        config, certificate, key = (Path(scratch, name) for name in ("config", "certificate", "key"))
        # In a file rather than in flags, which macOS's openssl lacks.
        config.write_text(
            "[req]\nprompt=no\ndistinguished_name=subject\nx509_extensions=use\n[subject]\nCN=Tablestream\n[use]\n"
            "basicConstraints=critical,CA:FALSE\nextendedKeyUsage=serverAuth\nsubjectKeyIdentifier=hash\n"
            f"subjectAltName={','.join(map(_alternative_name, state.self_signed_for))}\n"
        )
        flags = ("-x509", "-newkey", "rsa:2048", "-sha256", "-nodes", "-days", str(_DAYS), "-config", config)
        run("openssl", "req", *flags, "-keyout", key, "-out", certificate, doing="make a certificate")
        _install(state, certificate, key)


def _alternative_name(name: str) -> str:
    try:
        return f"IP:{ip_address(name)}"
    except ValueError:
        return f"DNS:{name}"


def _install(state: State, certificate: Path, key: Path) -> None:
    # Either file may hold both parts, or text beside them.
    chain, secret = _blocks(certificate, "CERTIFICATE"), _blocks(key, "PRIVATE KEY")
    # One file, so that the proxy never reads a new certificate with the old key.
    state.share("proxy/tls.pem", chain + secret)
    public_certificate(state).write_text(chain)


def _blocks(path: Path, kind: str) -> str:
    pattern = rf"-----BEGIN [A-Z ]*{kind}-----.+?-----END [A-Z ]*{kind}-----"
    return "".join(f"{block}\n" for block in re.findall(pattern, path.read_text("latin-1"), re.DOTALL))
