"""Where a project lives: in a file, or at a PostgreSQL URL whose password is never shown."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike, fspath
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from corrigo.errors import CorrigoError

DEFAULT_PROJECT = "corrigo"
MAX_NAME_BYTES = 63  # PostgreSQL would cut a longer name short, and so take two projects for one

# Path() makes one slash of the two, and SQLAlchemy's users add a driver's name.
_ANY_URL = re.compile(r"\s*([a-z][\w+.-]+://|postgres[\w+]*:)", re.IGNORECASE)
_URL = re.compile(
    r"postgres(?:ql)?(?:\+\w+)?://(?:(?P<user>[^:@/?]*)(?P<password>:[^@/?]*)?@)?"
    r"(?P<place>[^@?]*)(?:\?(?P<query>[^@]*))?",
    re.IGNORECASE,
)
_SECRET = re.compile("password|secret|scram")
_MALFORMED = (
    "The project's URL is not of the form postgresql://USER:PASSWORD@HOST:PORT/DATABASE?project=NAME. "
    "Within a part, write @ as %40, / as %2F, ? as %3F, & as %26, % as %25 and a space as %20."
)


@dataclass(frozen=True, repr=False)
class Address:
    """A project in PostgreSQL. As text it is its URL without secrets, which is fit to print."""

    shown: str
    project: str  # the name of its schema
    parameters: Mapping[str, Any] = field(compare=False)  # for the driver

    def __repr__(self) -> str:
        return self.shown


Location = Path | Address


def is_url(place: str | PathLike[str]) -> bool:
    return bool(_ANY_URL.match(fspath(place)))


def locate(project: str | PathLike[str] | Address) -> Location:
    if isinstance(project, Address):
        return project
    return _address(fspath(project).strip()) if is_url(project) else Path(project)


def short_name(location: Location) -> str:
    """For a title."""
    return location.stem if isinstance(location, Path) else location.project


def _address(url: str) -> Address:
    # No message repeats a URL that did not parse, since any part of it might be the password.
    if (parts := _URL.fullmatch(url)) is None:
        raise CorrigoError(_MALFORMED)
    options = [(unquote(option.partition("=")[0]), option) for option in (parts["query"] or "").split("&") if option]
    project = unquote(dict(options).get("project", f"={DEFAULT_PROJECT}").partition("=")[2])
    if not (project.isprintable() and 0 < len(project.encode()) <= MAX_NAME_BYTES):
        raise CorrigoError(f"The name after project= must be printable, and from 1 to {MAX_NAME_BYTES} bytes long.")

    def written(password: str, kept: list[str]) -> str:
        login = f"{parts['user']}{password}@" if parts["user"] or password else ""
        return f"postgresql://{login}{parts['place']}{'?' if kept else ''}{'&'.join(kept)}"

    shown = written("", [option for name, option in options if not _SECRET.search(name)])
    for_driver = written(parts["password"] or "", [option for name, option in options if name != "project"])
    return Address(shown, project, _parameters(for_driver))


def _parameters(url: str) -> Mapping[str, Any]:
    try:
        import psycopg
    except ImportError as error:
        raise CorrigoError(
            "A project in PostgreSQL needs psycopg. Install Corrigo with its extra, as in: pip install '.[postgresql]'"
        ) from error
    try:
        parameters = psycopg.conninfo.conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        raise CorrigoError(_MALFORMED) from None
    if not re.fullmatch(r"[\d,]*", str(parameters.get("port", ""))):  # a password, if the host was left out
        raise CorrigoError(_MALFORMED)
    return parameters
