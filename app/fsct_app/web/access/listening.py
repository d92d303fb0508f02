"""Where the app listens. Any address but loopback needs a password, and gets HTTPS."""

import ipaddress
import socket
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import trustme

from fsct import FsctError
from fsct.system.paths import replacing

PORT = 7860
SHORTEST_PASSWORD = 8


def address_of(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    address = address_of(host)
    return address.is_loopback if address else host == "localhost"


@dataclass(frozen=True)
class Place:
    host: str = "127.0.0.1"
    port: int | None = None
    password: str | None = None
    certificate: Path | None = None

    @classmethod
    def of(
        cls,
        host: str,
        port: int | None,
        password: str | None,
        https: bool | None,
        certificate: Path | None,
        home: Path,
    ) -> "Place":
        """`home` keeps the self-signed certificate, so that a phone has to accept it only once."""
        if not is_loopback(host) and len(password or "") < SHORTEST_PASSWORD:
            raise FsctError(
                f"listening on {host} needs a password of {SHORTEST_PASSWORD} or more characters: "
                "set FSCT_PASSWORD, or give --password"
            )
        if certificate is None and (https or (https is None and not is_loopback(host))):
            certificate = _self_signed(home / "certificate.pem")
        return cls(host, port, password, certificate)

    def accepts(self, name: str) -> bool:
        """Whether a Host header names this machine, which guards against DNS rebinding."""
        if is_loopback(self.host):
            return is_loopback(name)
        return address_of(name) is not None or name in (self.host.lower(), *_own_names())

    def listen(self) -> socket.socket:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        if self.port is None:
            with suppress(OSError):
                return socket.create_server((self.host, PORT), family=family)
        try:
            return socket.create_server((self.host, self.port or 0), family=family)
        except OSError as error:
            raise FsctError(
                f"cannot listen on {self.host}, port {self.port}: {error.strerror}"
            ) from error

    def url(self, port: int) -> str:
        address = address_of(self.host)
        host = "localhost" if address and address.is_unspecified else self.host
        scheme = "https" if self.certificate else "http"
        return f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}/"


def _own_names() -> list[str]:
    name = socket.gethostname().lower()
    return ["localhost", name, f"{name.removesuffix('.local')}.local"]


def _self_signed(path: Path) -> Path:
    if not path.exists():
        names = [name for name in _own_names() if name.isascii()]
        issued = trustme.CA(organization_name="fsct").issue_cert(
            "127.0.0.1", *names, organization_name="fsct"
        )
        with replacing(path) as draft:
            draft.touch(0o600)
            draft.write_bytes(issued.private_key_and_cert_chain_pem.bytes())
    return path
