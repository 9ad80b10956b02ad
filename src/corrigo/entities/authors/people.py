"""People's names in parts, however they are written, and whether a table holds mentions of authors."""

from collections.abc import Mapping

import polars as pl

from corrigo.entities.names import are_given_names, nickname_table
from corrigo.entities.roles import COAUTHORS_HEADER, sampled
from corrigo.entities.settings import Role
from corrigo.entities.text import comparable, folded, list_separator, share

_AFFIXES = r"\b(?:jr|sr|ii|iii|iv|phd|dr|prof|et al)\b\.?|\d+"
_PARTICLES = r"(?: (?:van|von|der|den|de|del|della|di|da|dos|du|la|le|ter))+ "
# How many times likelier the other order must be for "Wang Wei" to be read as "Wei Wang".
SWAPPING_ODDS = 50
TITLE_WORDS = 5


def coauthor_column(cells: pl.DataFrame, roles: Mapping[str, Role]) -> str | None:
    """The list of people beside a person's name, where a header or a column of titles shows that they are authors."""
    lists = [name for name in cells.columns if roles[name] is Role.LIST]
    if not lists or Role.NAME not in roles.values():
        return None
    cells = sampled(cells)
    titled = any(
        share(cells[name].str.count_matches(r"\S+") >= TITLE_WORDS) > 0.5
        for name in cells.columns
        if roles[name] is Role.TEXT
    )
    names = name_parts(full_names(cells, roles))
    for column in lists:
        if titled or COAUTHORS_HEADER.match(column):
            others = name_parts(list_items(cells[column])["item"])
            if _are_people(names, others) and (COAUTHORS_HEADER.match(column) or _are_people(others, names)):
                return column
    return None


def full_names(cells: pl.DataFrame, roles: Mapping[str, Role]) -> pl.Series:
    """The first name column that holds whole names, or else all of them joined."""
    columns = [cells[name] for name in cells.columns if roles[name] is Role.NAME]
    whole = [column for column in columns if share(column.str.contains(r"\w\W+\w\w")) > 0.7]
    return pl.select(pl.concat_str(whole[:1] or columns, separator=" ", ignore_nulls=True)).to_series()


def list_items(cells: pl.Series) -> pl.DataFrame:
    items = cells.str.replace_all(list_separator(cells), ";").str.split(";").alias("item")
    return items.to_frame().with_row_index("record").explode("item", empty_as_null=False).drop_nulls()


def name_parts(names: pl.Series) -> pl.DataFrame:
    """`first`, `middle` and `last`, or null. "Smith, John A." and "Smith JA" are read surname first."""
    spellings = names.drop_nulls().unique()
    text = spellings.str.strip_chars().str.replace(r"^([^,]+\p{Ll}) (\p{Lu})\.? ?(\p{Lu}?)\.?$", "$2 $3 $1")
    text = folded(text).str.replace_all(_AFFIXES, "").str.strip_chars(" ,").str.replace(r"^([^,]+),(.+)$", "$2 $1")
    words = comparable(text, Role.NAME).str.replace(_PARTICLES, " ")
    parts = words.str.extract_groups(r"^(?:(?<first>\S+) (?:(?<middle>\S)\S* (?:.* )?)?)?(?<last>\S+)$")
    parsed = parts.struct.unnest().with_columns(name=spellings)
    return names.to_frame("name").join(parsed, on="name", how="left", maintain_order="left").drop("name")


def standardised(parts: pl.DataFrame) -> pl.DataFrame:
    """Names in their usual order, and nicknames as the formal name if someone has that with the same surname."""
    first, last, people = pl.col("first"), pl.col("last"), parts.drop_nulls("first").unique(["first", "last"])

    def uses(word: pl.Expr, place: str) -> pl.Expr:
        counts = people[place].value_counts()
        return word.replace_strict(counts[place], counts["count"], default=0, return_dtype=pl.Float64) + 1

    odds = uses(first, "last") * uses(last, "first") / uses(first, "first") / uses(last, "last")
    swap = (odds > SWAPPING_ODDS) & first.is_not_null() & pl.col("middle").is_null()
    parts = parts.with_columns(
        first=pl.when(swap).then(last).otherwise(first), last=pl.when(swap).then(first).otherwise(last)
    )
    formal = (
        nickname_table()
        .filter(
            pl.col("formal").str.len_chars() > pl.col("nickname").str.len_chars(),
            pl.col("formal").str.head(1) != pl.col("nickname").str.head(1),
        )
        .join(people, left_on="formal", right_on="first")
        .group_by(first="nickname", last="last")
        .agg(pl.col("formal").min())
    )
    renamed = parts.join(formal, on=["first", "last"], how="left", maintain_order="left")
    return renamed.with_columns(first=pl.coalesce("formal", "first")).drop("formal")


def _are_people(names: pl.DataFrame, others: pl.DataFrame) -> bool:
    """Most have two parts. Many begin with an initial or a given name, or else both parts occur among the others."""
    first, last = names.drop_nulls("last").select("first", "last")
    shared = first.is_in(others["first"].implode()) & last.is_in(others["last"].implode())
    return share(first.is_not_null()) > 0.7 and (are_given_names(first) or share(shared) > 0.5)
