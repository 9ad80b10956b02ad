"""Belief propagation across parts: they are visited in rounds, until none has news of its shared variables."""

from collections.abc import Callable, Iterator, Mapping
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from corrigo.graph.flat import positions
from corrigo.graph.parts.local import LocalPropagation, Report, difference
from corrigo.graph.parts.pieces import Pieces
from corrigo.graph.parts.scratch import ScratchFile, Shelved, mapped_zeros
from corrigo.graph.settings import Settings
from corrigo.kernels import Array, in_parallel

AT_ONCE = 4  # parts in memory. It is fixed, so that the number of cores never changes a result

# Visits some parts side by side, each with what it hears. That is None for a first visit.
Visit = Callable[[Mapping[int, Array | None]], list[Report]]


class _Border(NamedTuple):
    slots: Array
    said: Array
    heard: Array  # at the latest visit


def exchange(pieces: Pieces, visit: Visit, at_once: int, tolerance: float, folder: Path | None) -> None:
    totals = mapped_zeros(folder, pieces.state_start[-1], np.float64)  # by state, what all the parts say
    file, going_on = ScratchFile(folder), set[int]()
    borders: dict[int, Shelved[_Border]] = {}

    def due(parts: range) -> Iterator[tuple[int, Array | None]]:
        for part in parts:
            if part not in borders:
                yield part, None
                continue
            border = borders[part].load()
            # A state that any part rules out is impossible, so it need not be known which part did.
            heard = totals[border.slots] - np.where(border.said > -np.inf, border.said, 0)
            if part in going_on or np.abs(difference(heard, border.heard)).max(initial=0) > tolerance:
                border.heard[:] = heard
                yield part, heard

    def note(part: int, report: Report) -> None:
        if part not in borders:
            borders[part] = Shelved(file, _Border(report.slots, *np.zeros((2, len(report.slots)))))
        border = borders[part].load()
        totals[border.slots] += difference(report.said, border.said)
        border.said[:] = report.said
        (going_on.add if report.goes_on else going_on.discard)(part)

    # It ends, since a part that has used up its sweeps says nothing new.
    for number in count():
        waiting, is_quiet = due(range(len(pieces))[:: -1 if number % 2 else 1]), True
        while wave := dict(islice(waiting, at_once)):
            is_quiet = False
            for part, report in zip(wave, visit(wave), strict=True):
                note(part, report)
        if is_quiet:
            return


def propagate_from_disk(pieces: Pieces, settings: Settings, folder: Path | None, probabilities: Array) -> bool:
    """Write the marginals. Returns whether they have settled."""
    file = ScratchFile(folder)
    shelf: dict[int, Shelved[LocalPropagation]] = {}

    def visit(task: tuple[int, Array | None]) -> Report:
        part, heard = task
        if heard is not None:
            return shelf[part].load().visit(heard)
        report = (local := LocalPropagation(pieces[part], settings)).visit(None)
        shelf[part] = Shelved(file, local)
        return report

    def finish(part: int) -> bool:
        outcome = shelf[part].load().outcome()
        probabilities[positions(pieces.state_start, pieces.variables(part))] = outcome.probabilities
        return len(outcome.moving) == 0

    exchange(pieces, lambda wave: in_parallel(visit, list(wave.items())), AT_ONCE, settings.tolerance, folder)
    return all([finish(part) for part in range(len(pieces))])  # noqa: C419
