"""Reading a table of known answers."""

from typing import Any

import polars as pl

from corrigo.errors import CorrigoError
from corrigo.formats.cells import as_text, column_key
from corrigo.formats.reading import read_table


def read_truth(source: Any, key: str, value: str) -> dict[str, str]:
    """The text in the `value` column for each in the `key` column. A blank value is one that is not known."""
    table = read_table(source, "The truth")
    names = {column_key(name): name for name in table.columns}
    if key not in names or value not in names:
        raise CorrigoError(f"The truth needs the columns {key} and {value}, and has {', '.join(table.columns)}.")
    cells = pl.DataFrame(
        {name: as_text(table[names[name]]).str.strip_chars().replace("", None) for name in (key, value)}
    )
    cells = cells.drop_nulls(value).unique(maintain_order=True)
    if cells.is_empty():
        raise CorrigoError(f"The truth gives no {value}.")
    if cells[key].has_nulls():
        raise CorrigoError(
            f"The truth has a row with no {key}, whose {value} is {cells.filter(cells[key].is_null())[value][0]!r}."
        )
    if len(repeated := cells[key].filter(cells[key].is_duplicated())):
        raise CorrigoError(f"The truth gives more than one {value} for {key} {repeated[0]!r}.")
    return dict(cells.iter_rows())
