"""Parameters that several commands share."""

from pathlib import Path
from typing import Any

import click

from corrigo.review import SAMPLINGS, STRATEGIES


class _File(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from corrigo.store.address import is_url

        if is_url(value):  # a message about it as a path would show its password
            self.fail("Expected a file, found a URL.", param, ctx)
        return super().convert(value, param, ctx)


class _Project(click.Path):
    """A Path, or an Address, which prints without its password."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from corrigo.store.address import locate

        return locate(value)


FILE = _File(path_type=Path, readable=False)  # the library explains what is wrong with a path
PROJECT = _Project()

project = click.argument("path", metavar="PROJECT", type=PROJECT)
new_project = click.option(
    "--project", type=PROJECT, metavar="FILE", help="Save the project here, or at a postgresql:// URL, to correct it."
)
overwrite = click.option("--overwrite", is_flag=True, help="Replace an existing project and all its feedback.")
user = click.option("--user", metavar="NAME", help="Speak as this person. Without it you are the owner, and bind.")
strategy = click.option(
    "--strategy", type=click.Choice(STRATEGIES), default=STRATEGIES[0], show_default=True, help="How to choose."
)
audit = click.option("--audit", is_flag=True, help="Ask a random sample that measures the result.")
sampling = click.option("--sampling", type=click.Choice(SAMPLINGS), help="How to draw an audit. Implies --audit.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
