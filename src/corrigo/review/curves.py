"""A simulation's curves as an SVG picture: quality and uncertainty against answers."""

import math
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
WIDTH = 2 * (LEFT + PLOT_WIDTH + RIGHT)


def check_picture_destination(path: Path) -> None:
    check_writable(path)
    if path.suffix.lower() != ".svg":
        raise CorrigoError(f"The curves are drawn as SVG. End the name {path} with .svg.")


def draw_curves(curves: pl.DataFrame, path: str | Path) -> None:
    """Draw the table that `simulate` returns."""
    check_picture_destination(Path(path))
    trials = curves.partition_by(*Trial._fields, as_dict=True)
    height = TOP + PLOT_HEIGHT + BELOW + LINE * math.ceil(len(trials) / LEGEND_COLUMNS)
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {WIDTH} {height}", width=str(WIDTH))
    _add(svg, "rect", width=WIDTH, height=height, fill="white")
    page = _add(svg, "g", font_family="sans-serif", font_size=12, fill="#333")
    for place, (column, title) in enumerate([("quality", curves["metric"][0]), ("uncertainty", "uncertainty, bits")]):
        plot = _add(page, "g", transform=f"translate({LEFT + place * WIDTH // 2} {TOP})")
        _plot(plot, title, [trial.select("answers", column).rows() for trial in trials.values()])
    for place, trial in enumerate(trials):
        row, across = divmod(place, LEGEND_COLUMNS)
        x, y = LEFT + across * (WIDTH - LEFT) // LEGEND_COLUMNS, TOP + PLOT_HEIGHT + BELOW + row * LINE
        _line(page, place, [(x, y - 4), (x + 24, y - 4)])
        _add(page, "text", str(Trial(*trial)), x=x + 30, y=y)
    indent(svg)
    with replacing(Path(path)) as draft:
        draft.write_text(tostring(svg, "unicode") + "\n", "utf-8")


def _plot(plot: Element, title: str, series: list[list[tuple[float, float]]]) -> None:
    xs, ys = (
        _ticks(min(values), max(values)) for values in zip(*(point for each in series for point in each), strict=True)
    )

    def across(answers: float) -> float:
        return round(PLOT_WIDTH * (answers - xs[0]) / (xs[-1] - xs[0]), 1)

    def down(value: float) -> float:
        return round(PLOT_HEIGHT * (ys[-1] - value) / (ys[-1] - ys[0]), 1)

    _add(plot, "text", title[:1].upper() + title[1:], y=-14, font_weight="bold")
    _add(plot, "text", "answers", x=PLOT_WIDTH / 2, y=PLOT_HEIGHT + 34, text_anchor="middle")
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
