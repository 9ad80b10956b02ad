"""The commands that edit entities."""

from pathlib import Path

import click

import corrigo
from corrigo.cli import options
from corrigo.cli.output import say_recorded
from corrigo.errors import CorrigoError


@click.command()
@options.project
@click.argument("records", metavar="ID ID...", nargs=-1, required=True)
@options.user
@options.as_json
def link(path: Path, records: tuple[str, ...], user: str | None, as_json: bool) -> None:
    """State that records are one entity.

    \b
      corrigo link people.corrigo r1 r7 r12
    """
    with corrigo.open(path) as project:
        say_recorded(project, project.link(records, user=user), as_json)


@click.command()
@options.project
@click.argument("records", metavar="ID...", nargs=-1, required=True)
@click.option("--from", "others", metavar="ID", multiple=True, help="A record on the other side. Repeatable.")
@options.user
@options.as_json
def separate(path: Path, records: tuple[str, ...], others: tuple[str, ...], user: str | None, as_json: bool) -> None:
    """State that records are different entities.

    Give two records, or two groups with --from.

    \b
      corrigo separate people.corrigo r1 r9
      corrigo separate people.corrigo r1 r2 --from r9 --from r10
    """
    if not others:
        if len(records) != 2:
            raise CorrigoError("Name two records, or name the other side with --from ID.")
        records, others = records[:1], records[1:]
    with corrigo.open(path) as project:
        say_recorded(project, project.separate(records, others, user=user), as_json)
