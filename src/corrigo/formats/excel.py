"""Excel workbooks."""

from io import BytesIO
from pathlib import Path

import polars as pl

from corrigo.errors import CorrigoError
from corrigo.formats.cells import as_text

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1_048_575, 16_384, 32_767
MAX_EXACT_NUMBER = 10**15  # Excel keeps 15 digits


def write_excel(frame: pl.DataFrame, path: Path) -> None:
    import xlsxwriter

    if frame.height > MAX_ROWS or frame.width > MAX_COLUMNS:
        raise CorrigoError(
            f"An Excel sheet holds {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns, and the table has "
            f"{frame.height:,} and {frame.width:,}. Export to .csv or .parquet."
        )
    columns = [_for_excel(column) for column in frame]
    content = BytesIO()
    with xlsxwriter.Workbook(content, {"constant_memory": True, "default_date_format": "yyyy-mm-dd"}) as workbook:
        sheet = workbook.add_worksheet()
        # The default handler would turn "=..." and "{=...}" into formulas, and addresses into links.
        sheet.add_write_handler(str, type(sheet).write_string)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, frame.columns, workbook.add_format({"bold": True}))
        for number, row in enumerate(pl.DataFrame(columns).iter_rows(), start=1):
            sheet.write_row(number, 0, row)
    path.write_bytes(content.getbuffer())


def _for_excel(column: pl.Series) -> pl.Series:
    """The column itself if Excel has a type that keeps every value, and otherwise its text."""
    if column.dtype.is_numeric() and (column.cast(pl.Float64).abs() < MAX_EXACT_NUMBER).all():
        return column
    if column.dtype == pl.Boolean or (column.dtype == pl.Date and (column.dt.year() > 1900).all()):
        return column
    text = as_text(column)
    if (text.str.len_chars() > MAX_CHARACTERS).any():
        raise CorrigoError(
            f"Column {column.name!r} has a cell longer than Excel's limit of {MAX_CHARACTERS:,} characters. "
            "Export to .csv or .parquet."
        )
    return text
