"""Reading a file whole, and writing one so that it is either complete or absent."""

import logging
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from corrigo.errors import CorrigoError

MAX_FILE_BYTES = 2 * 10**9
_LIKE_ASCII = ["hz", "utf-7"]  # no spreadsheet writes these, and plain text such as ~{abcd~} passes for them


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise CorrigoError(
                f"{path} is larger than the limit of {MAX_FILE_BYTES / 1e9:g} GB. Split it into several."
            )
        return path.read_bytes()
    except OSError as error:
        raise CorrigoError(f"Cannot read {path}: {error.strerror}.") from error


def read_text(path: Path) -> str:
    import chardet

    data = read_bytes(path)
    found = chardet.detect(data, max_bytes=len(data) + 1, prefer_superset=False, exclude_encodings=_LIKE_ASCII)
    if (encoding := found["encoding"]) is None:
        raise CorrigoError(f"{path} is not a text file. Unpack it if it is compressed, or correct its suffix.")
    if not encoding.lower().startswith(("ascii", "utf")):
        logging.getLogger("corrigo").warning(
            "%s does not say how it is encoded, and was read as %s. If letters look wrong, save it as UTF-8.",
            path,
            encoding,
        )
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise CorrigoError(f"{path} is not valid {encoding} at byte {error.start:,}. Was it cut short?") from error


def check_writable(path: Path) -> None:
    """Refuse a destination before the work starts, rather than after it."""
    folder = path.resolve().parent
    if not folder.is_dir():
        raise CorrigoError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    if path.exists() and not path.is_file():
        raise CorrigoError(f"Cannot write {path}: it is not a regular file.")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise CorrigoError(f"Cannot write {path}: permission denied.")


def check_distinct(path: Path, others: Iterable[Path], reason: str) -> None:
    """Refuse a destination that is one of `others` under any name."""
    for other in others:
        if path.resolve() == other.resolve() or (path.exists() and other.exists() and path.samefile(other)):
            raise CorrigoError(f"Cannot write {path}: it is {reason}. Choose another name.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft file beside `path`, which takes its place only if the block succeeds."""
    check_writable(path)
    target = path.resolve()
    draft = target.with_name(f".corrigo-{secrets.token_hex(6)}.tmp")
    try:
        draft.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise CorrigoError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        draft.unlink(missing_ok=True)
