"""A simulation's curves as an SVG picture: quality and uncertainty against answers."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import polars as pl

from corrigo.errors import CorrigoError
from corrigo.formats.files import check_writable, replacing
from corrigo.review.simulation import Trial

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")  # distinct to colour-blind eyes
DASHES = ("none", "6 3", "2 3")
PLOT_WIDTH, PLOT_HEIGHT, LEFT, TOP, RIGHT, BELOW, LINE = 330, 220, 66, 34, 24, 62, 18
LEGEND_COLUMNS = 3
CELL_WIDTH, CELL_HEIGHT = LEFT + PLOT_WIDTH + RIGHT, TOP + PLOT_HEIGHT + BELOW

Lines = Sequence[Sequence[tuple[float, float]]]


def check_picture_destination(path: Path) -> None:
    check_writable(path)
    if path.suffix.lower() != ".svg":
        raise CorrigoError(f"The curves are drawn as SVG. End the name {path} with .svg.")


def draw_curves(curves: pl.DataFrame, path: str | Path) -> None:
    """Draw the table that `simulate` returns."""
    trials = curves.partition_by(*Trial._fields, as_dict=True)
    plots = {
        title: [trial.select("answers", column).rows() for trial in trials.values()]
        for column, title in [("quality", curves["metric"][0]), ("uncertainty", "uncertainty, bits")]
    }
    draw_plots(plots, [str(Trial(*trial)) for trial in trials], "answers", Path(path))


def draw_plots(plots: Mapping[str, Lines], legend: Sequence[str], across: str, path: Path, columns: int = 2) -> None:
    """Titled plots in a grid, each with a line for each name of the legend."""
    check_picture_destination(path)
    width, bottom = columns * CELL_WIDTH, math.ceil(len(plots) / columns) * CELL_HEIGHT
    height = bottom + LINE * math.ceil(len(legend) / LEGEND_COLUMNS)
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}", width=str(width))
    _add(svg, "rect", width=width, height=height, fill="white")
    page = _add(svg, "g", font_family="sans-serif", font_size=12, fill="#333")
    for place, (title, lines) in enumerate(plots.items()):
        row, column = divmod(place, columns)
        plot = _add(page, "g", transform=f"translate({LEFT + column * CELL_WIDTH} {TOP + row * CELL_HEIGHT})")
        _plot(plot, title, across, lines)
    for place, name in enumerate(legend):
        row, column = divmod(place, LEGEND_COLUMNS)
        x, y = LEFT + column * (width - LEFT) // LEGEND_COLUMNS, bottom + row * LINE
        _line(page, place, [(x, y - 4), (x + 24, y - 4)])
        _add(page, "text", name, x=x + 30, y=y)
    indent(svg)
    with replacing(path) as draft:
        draft.write_text(tostring(svg, "unicode") + "\n", "utf-8")


def _plot(plot: Element, title: str, label: str, series: Lines) -> None:
    xs, ys = (
        _ticks(min(values), max(values)) for values in zip(*(point for each in series for point in each), strict=True)
    )

    def across(answers: float) -> float:
        return round(PLOT_WIDTH * (answers - xs[0]) / (xs[-1] - xs[0]), 1)

    def down(value: float) -> float:
        return round(PLOT_HEIGHT * (ys[-1] - value) / (ys[-1] - ys[0]), 1)

    _add(plot, "text", title[:1].upper() + title[1:], y=-14, font_weight="bold")
    _add(plot, "text", label, x=PLOT_WIDTH / 2, y=PLOT_HEIGHT + 34, text_anchor="middle")
    for tick in xs:
        _add(plot, "text", f"{tick:,.10g}", x=across(tick), y=PLOT_HEIGHT + 17, text_anchor="middle")
    for tick in ys:
        _add(plot, "path", d=f"M0 {down(tick)}H{PLOT_WIDTH}", stroke="#ddd")
        _add(plot, "text", f"{tick:,.10g}", x=-6, y=down(tick) + 4, text_anchor="end")
    for place, points in enumerate(series):
        _line(plot, place, [(across(answers), down(value)) for answers, value in points])


def _ticks(low: float, high: float) -> list[float]:
    """A few round numbers that span the range."""
    rough = (high - low) / 5 if high - low > 1e-6 else 0.1
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = math.floor(low / step)
    return [step * count for count in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _line(parent: Element, place: int, points: list[tuple[float, float]]) -> None:
    colour, dashes = COLOURS[place % len(COLOURS)], DASHES[place // len(COLOURS) % len(DASHES)]
    route = " ".join(f"{x:g},{y:g}" for x, y in points)
    _add(parent, "polyline", points=route, fill="none", stroke=colour, stroke_width=2, stroke_dasharray=dashes)


def _add(parent: Element, tag: str, text: str | None = None, **attributes: Any) -> Element:
    child = SubElement(parent, tag, {name.replace("_", "-"): str(value) for name, value in attributes.items()})
    child.text = text
    return child
