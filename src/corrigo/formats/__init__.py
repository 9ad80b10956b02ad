"""Files in and out."""

from corrigo.formats.cells import as_text
from corrigo.formats.reading import read_table
from corrigo.formats.writing import write_table

__all__ = ["as_text", "read_table", "write_table"]
