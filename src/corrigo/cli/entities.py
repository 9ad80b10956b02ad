"""The commands that load records."""

import shlex
from pathlib import Path
from typing import Literal

import click

import corrigo
from corrigo.cli import options
from corrigo.cli.output import say, say_fields, say_figures, say_json
from corrigo.errors import CorrigoError


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=options.FILE)
@options.new_project
@click.option("--out", type=options.FILE, metavar="FILE", help="Write the result: .csv .tsv .xlsx .parquet .jsonl")
@options.overwrite
@click.option("--id", "id_column", metavar="COLUMN", help="The column of record ids.  [default: id, if there is one]")
@click.option(
    "--role",
    "roles",
    metavar="COLUMN=ROLE",
    multiple=True,
    help="Override a column's role: name, list, date, number, code, text, row_number, source or ignore. Repeatable.",
)
@click.option("--model", type=click.Choice(["learned", "paper"]), help="The entity model.  [default: learned]")
@click.option("--seed", type=int, help="The seed of all random choices.  [default: 0]")
@click.option("--settings", type=options.FILE, metavar="FILE", help="Read settings from TOML. Options override them.")
@click.option("--write-settings", type=options.FILE, metavar="FILE", help="Write the settings used to a .toml file.")
@options.as_json
def resolve(
    files: tuple[Path, ...],
    project: Path | None,
    out: Path | None,
    overwrite: bool,
    id_column: str | None,
    roles: tuple[str, ...],
    model: Literal["learned", "paper"] | None,
    seed: int | None,
    settings: Path | None,
    write_settings: Path | None,
    as_json: bool,
) -> None:
    """Group the records of one or more tables into entities.

    Reads CSV, TSV, Excel, Parquet and JSON Lines.

    \b
      corrigo resolve people.csv --project people.corrigo --out entities.csv
      corrigo resolve shop.csv catalogue.xlsx --role notes=ignore --out products.csv
    """
    from corrigo.entities.settings import check_settings_destination
    from corrigo.formats.writing import check_table_destination
    from corrigo.project import check_output

    if out:
        check_output(out, [*files, *filter(None, [settings])], project)
        check_table_destination(out)
    if write_settings:
        check_output(write_settings, files, project)
        check_settings_destination(write_settings)
    resolved = corrigo.resolve(
        *files,
        project=project,
        overwrite=overwrite,
        settings=settings,
        roles=dict(map(_split_role, roles)),
        id=id_column,
        model=model,
        seed=seed,
    )
    with resolved:
        if out:
            resolved.export(out)
        if write_settings:
            resolved.settings.write(write_settings)
        status, used_roles = resolved.summary(), resolved.settings.roles
    if as_json:
        say_json(status | {"roles": used_roles})
        return
    say("Column roles (change one with --role COLUMN=ROLE)")
    say_fields(used_roles)
    say("Result")
    say_figures({name: status[name] for name in status if name not in ("kind", "roles", "answers", "edits", "skips")})
    if out:
        say(f"Wrote {out}.")
    if project:
        say(f"Check the doubtful records with: corrigo review {shlex.quote(str(project))}")
    elif not out:
        say("Nothing was saved. Add --out FILE for the result, or --project FILE to correct it later.")


def _split_role(assignment: str) -> tuple[str, str]:
    column, equals, role = assignment.rpartition("=")
    if not equals:
        raise CorrigoError(f"--role takes COLUMN=ROLE, such as notes=ignore, not {assignment!r}.")
    return column, role


COMMANDS = [resolve]
