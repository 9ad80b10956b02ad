"""The commands that look after a stored project."""

from typing import TYPE_CHECKING

import click

from corrigo.cli import options
from corrigo.cli.output import say, say_json

if TYPE_CHECKING:
    from corrigo.store import Location


@click.command()
@options.project
@click.argument("destination", type=options.PROJECT)
@options.overwrite
@options.as_json
def copy(path: "Location", destination: "Location", overwrite: bool, as_json: bool) -> None:
    """Copy a project to a file or into PostgreSQL.

    The copy has all the feedback and the invitations. The project may be in use meanwhile.

    \b
      corrigo copy people.corrigo "postgresql://ana@db/team?project=people"
      corrigo copy "postgresql://ana@db/team?project=people" backup.corrigo
    """
    from corrigo import kinds

    kinds.copy(path, destination, overwrite=overwrite)
    if as_json:
        say_json({"project": destination})
    else:
        say(f"Copied {path} to {destination}.")


COMMANDS: list[click.Command] = [copy]
