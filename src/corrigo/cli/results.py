"""The commands that report on a project and change nothing."""

from dataclasses import asdict
from pathlib import Path

import click

import corrigo
from corrigo.cli import options
from corrigo.cli.output import say, say_figures, say_json
from corrigo.cli.standing import say_audit, say_cross_validation, say_indicators
from corrigo.model import Feedback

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
        say_json(figures | {"latest": [asdict(entry) | {"time": entry.time.isoformat()} for entry in latest]})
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
        say(f"  {entry.id:>4}  {entry.time.astimezone():%Y-%m-%d %H:%M}  {entry.user or '(owner)'}: {_wording(entry)}")
    if figures["conflicts"]:
        say("Conflicts")
    wordings = {entry.id: _wording(entry) for entry in feedback}
    for conflict in figures["conflicts"]:
        older, newer = conflict["overruled"], conflict["by"]
        say(f"  {older} ({wordings.get(older)}) is overruled by {newer} ({wordings.get(newer)})")
    say(figures["advice"]["text"])


def _wording(entry: Feedback) -> str:
    if entry.action == "separate":
        return "separate " + " from ".join(", ".join(side) for side in entry.subject)
    subject = ", ".join(map(str, entry.subject))
    return f"link {subject}" if entry.action == "link" else f"{subject}: {entry.value}"


@click.command()
@options.project
@click.argument("out", metavar="FILE", type=options.FILE)
@options.as_json
def export(path: Path, out: Path, as_json: bool) -> None:
    """Write the result, with all corrections applied.

    The suffix of FILE chooses the format: .csv, .tsv, .xlsx, .parquet or .jsonl.

    \b
      corrigo export people.corrigo entities.xlsx
    """
    with corrigo.open(path) as project:
        project.export(out)
    if as_json:
        say_json({"out": out})
    else:
        say(f"Wrote {out}.")
