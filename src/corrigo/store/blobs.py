"""Tables and arrays of any size, as Parquet and .npy files cut into checksummed chunks."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from io import BytesIO
from typing import Any

import numpy as np
import polars as pl
import xxhash

from corrigo.store.database import Damage, Database

# Far below both databases' limit of 1 GB for a value, and small enough that a local change rewrites little.
CHUNK_BYTES = 1 << 20
SECTIONS = ("evidence", "beliefs")


def save(database: Database, section: str, parts: Mapping[str, Any]) -> None:
    """Make `section` hold exactly `parts`, writing only the chunks that differ."""
    rows = database.execute("SELECT name, number, digest FROM chunks WHERE section = ?", (section,))
    stale = {(name, number): digest for name, number, digest in rows}
    for key, part in parts.items():
        name, content = _encode(key, part)
        for number, start in enumerate(range(0, len(content), CHUNK_BYTES)):
            chunk = content[start : start + CHUNK_BYTES]
            digest = xxhash.xxh3_64_hexdigest(chunk)
            if stale.pop((name, number), None) != digest:
                database.execute(
                    "INSERT INTO chunks VALUES (?, ?, ?, ?, ?) ON CONFLICT (section, name, number) "
                    "DO UPDATE SET digest = excluded.digest, data = excluded.data",
                    (section, name, number, digest, chunk),
                )
    database.execute_many(
        "DELETE FROM chunks WHERE section = ? AND name = ? AND number = ?", [(section, *place) for place in stale]
    )


def load(database: Database, section: str) -> dict[str, Any]:
    files: dict[str, BytesIO] = defaultdict(BytesIO)
    for _, name, _, _, chunk in chunks(database, section):
        files[name].write(chunk)
    return dict(_decode(name, files.pop(name)) for name in list(files))


def chunks(database: Database, section: str) -> Iterator[tuple[str, str, int, str, bytes]]:
    """The rows of a section, checked, and fetched one by one to spare memory."""
    listed = database.execute("SELECT name, number FROM chunks WHERE section = ? ORDER BY name, number", (section,))
    query = "SELECT digest, data FROM chunks WHERE section = ? AND name = ? AND number = ?"
    for name, number in listed:
        digest, chunk = next(iter(database.execute(query, (section, name, number))), (None, None))
        if not isinstance(chunk, bytes) or xxhash.xxh3_64_hexdigest(chunk) != digest:
            raise Damage(f"{section}/{name} does not match its checksum")
        yield section, name, number, digest, chunk


def _encode(key: str, part: Any) -> tuple[str, memoryview]:
    file = BytesIO()
    if isinstance(part, pl.DataFrame):
        part.write_parquet(file, compression="lz4", statistics=False)
        return f"{key}.parquet", file.getbuffer()
    np.save(file, part, allow_pickle=False)
    return f"{key}.npy", file.getbuffer()


def _decode(name: str, file: BytesIO) -> tuple[str, Any]:
    key, _, suffix = name.rpartition(".")
    file.seek(0)
    try:
        return key, pl.read_parquet(file) if suffix == "parquet" else np.load(file, allow_pickle=False)
    except (ValueError, pl.exceptions.PolarsError) as error:
        raise Damage(f"{name} cannot be read") from error
