"""The commands that report on a project and change nothing."""

from pathlib import Path

import click

import corrigo
from corrigo.cli import options
from corrigo.cli.opening import entity_project
from corrigo.cli.output import entry_json, say, say_entry, say_figures, say_json
from corrigo.cli.standing import say_audit, say_cross_validation, say_indicators
from corrigo.errors import CorrigoError
from corrigo.review.wording import entry_text

LATEST = 10


@click.command()
@options.project
@click.option("--folds", type=click.IntRange(min=2), metavar="K", help="Also cross-validate on the answers.")
@options.as_json
def status(path: Path, folds: int | None, as_json: bool) -> None:
    """Show how a project stands, and whether to review more.

    \b
      corrigo status people.corrigo
    """
    with corrigo.open(path) as project:
        figures, feedback = project.status(), project.feedback()
        if folds:
            figures["cross_validation"] = project.cross_validate(folds)
    latest = feedback[-LATEST:]
    if as_json:
        say_json(figures | {"latest": [entry_json(entry) for entry in latest]})
        return
    say(str(path))
    say_figures(figures)
    say_indicators(figures["indicators"])
    if folds:
        say_cross_validation(figures["cross_validation"])
    if figures["audit"]:
        say_audit(figures["audit"])
    if latest:
        say("Latest feedback")
    for entry in latest:
        say_entry(entry)
    if figures["conflicts"]:
        say("Conflicts")
    wordings = {entry.id: entry_text(entry) for entry in feedback}
    for conflict in figures["conflicts"]:
        older, newer = conflict["overruled"], conflict["by"]
        say(f"  {older} ({wordings.get(older)}) is overruled by {newer} ({wordings.get(newer)})")
    say(figures["advice"]["text"])


@click.command()
@options.project
@click.argument("out", metavar="FILE", type=options.FILE)
@click.option("--golden", is_flag=True, help="One row for each entity, with its best values.")
@click.option("--feedback", is_flag=True, help="The answers and edits, for another project to take.")
@options.as_json
def export(path: Path, out: Path, golden: bool, feedback: bool, as_json: bool) -> None:
    """Write the result, with all corrections applied.

    The suffix of FILE chooses the format: .csv, .tsv, .xlsx, .parquet or .jsonl.

    \b
      corrigo export people.corrigo entities.xlsx
    """
    if golden and feedback:
        raise CorrigoError("Choose --golden or --feedback, not both.")
    if golden:
        with entity_project(path) as entities:
            entities.export(out, golden=True)
    else:
        with corrigo.open(path) as project:
            (project.export_feedback if feedback else project.export)(out)
    if as_json:
        say_json({"out": out})
    else:
        say(f"Wrote {out}.")
