"""Parameters that several commands share."""

from pathlib import Path

import click

from corrigo.review import SAMPLINGS, STRATEGIES

FILE = click.Path(path_type=Path, readable=False)  # the library explains what is wrong with a path

project = click.argument("path", metavar="PROJECT", type=FILE)
new_project = click.option("--project", type=FILE, metavar="FILE", help="Save the project here, to correct it later.")
overwrite = click.option("--overwrite", is_flag=True, help="Replace an existing project and all its feedback.")
user = click.option("--user", metavar="NAME", help="Speak as this person. Without it you are the owner, and bind.")
strategy = click.option(
    "--strategy", type=click.Choice(STRATEGIES), default=STRATEGIES[0], show_default=True, help="How to choose."
)
audit = click.option("--audit", is_flag=True, help="Ask a random sample that measures the result.")
sampling = click.option("--sampling", type=click.Choice(SAMPLINGS), help="How to draw an audit. Implies --audit.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
