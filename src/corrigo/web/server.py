"""Listens on a port, and works out the addresses that the app goes by."""

import ipaddress
import logging
import mimetypes
import secrets
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple
from urllib.parse import urlsplit

import uvicorn

import corrigo
from corrigo.errors import CorrigoError
from corrigo.store import Location, check_new_project, exists, short_name
from corrigo.web.app import create_app
from corrigo.web.gate import RATE, Throttle
from corrigo.web.intake import Intake
from corrigo.web.workspace import Workspace

LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
DEFAULT_PORTS = {"http": 80, "https": 443}
IDLE_SECONDS = 120  # a connection outlasts a person's thinking, and most proxies' idle time
SHUTDOWN_SECONDS = 5
# A request lets go of the interpreter hundreds of times, and a refit beside it would keep it for 5 ms at each.
SWITCH_SECONDS = 0.0002


class Served(NamedTuple):
    url: str
    token: str  # the owner's, which lasts as long as this server
    workspace: Workspace
    server: uvicorn.Server
    listener: socket.socket

    @property
    def link(self) -> str:
        """Browsers never send a fragment, so the token reaches no log."""
        return f"{self.url}/#token={self.token}"

    def run(self) -> None:
        sys.setswitchinterval(SWITCH_SECONDS)
        self.server.run([self.listener])


@contextmanager
def serving(
    location: Location, host: str = "127.0.0.1", port: int = 0, url: str | None = None, rate: float = RATE
) -> Iterator[Served]:
    """A server that is listening and ready to `run`, for a project that need not exist yet."""
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry often says otherwise
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(host, port))
        url, origins = _addresses(listener, url)
        token = secrets.token_urlsafe(32)
        workspace = stack.enter_context(closing(Workspace(location, short_name(location), token)))
        if exists(location):
            workspace.hold(corrigo.open(location))
        else:
            check_new_project(location, overwrite=False)
        app = create_app(workspace, Intake(workspace), url, origins, Throttle(rate))
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,  # the addresses of the reconciliation service hold tokens
            server_header=False,
            lifespan="off",
            ws="none",
            timeout_keep_alive=IDLE_SECONDS,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        yield Served(url, token, workspace, uvicorn.Server(config), listener)


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = str(error.strerror).partition(" (while")[0]
        raise CorrigoError(f"Cannot listen on {host}:{port}: {reason}. Choose another --host or --port.") from None
    # Connections inherit this. Without it each reply waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _addresses(listener: socket.socket, url: str | None) -> tuple[str, set[str]]:
    """The address for links, and every origin that is accepted."""
    host, port = listener.getsockname()[:2]
    address = ipaddress.ip_address(host)
    if address.is_unspecified and url is None:
        raise CorrigoError("To listen on every interface, say with --url which address people will open.")
    own = f"http://{f'[{host}]' if address.version == 6 else host}:{port}"
    url = (url or own).rstrip("/")
    origins = set(map(_origin, [url, own, *(f"http://{name}:{port}" for name in LOOPBACK)]))
    if not address.is_loopback and url.startswith("http:"):
        logging.getLogger("corrigo").warning("Links and records will cross the network unencrypted. Use a TLS proxy.")
    return url, origins


def _origin(url: str) -> str:
    """As a browser writes it."""
    try:
        parts = urlsplit(url)
        if parts.scheme in DEFAULT_PORTS and parts.hostname and not (parts.query or parts.fragment or parts.username):
            suffix = f":{parts.port}" if parts.port == DEFAULT_PORTS[parts.scheme] else ""
            return f"{parts.scheme}://{parts.netloc.lower().removesuffix(suffix)}"
    except ValueError:
        pass
    raise CorrigoError(f"--url takes an address such as https://corrigo.example.org, not {url!r}.")
