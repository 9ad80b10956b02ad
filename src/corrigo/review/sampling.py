"""Ways to draw an audit's sample from a frame. Each gives every block a stratum and a known chance."""

from typing import NamedTuple

import numpy as np

from corrigo.errors import CorrigoError
from corrigo.kernels import Array
from corrigo.model import Frame, Ties
from corrigo.review import SAMPLINGS

# The strata of each side: a block's doubt falls between two of these.
DOUBT_BANDS = (0.001, 0.005, 0.02, 0.08, 0.25, 0.5)
EVEN_SHARE = 0.3  # of a stratified sample is split evenly between the sides, so that each metric gets an interval
DISTRUST = 0.15  # the share of errors taken to fall anywhere, so that what the model is sure of is checked too
TEMPERATURES = np.geomspace(8, 1, 12)
JUMP_CHANCE = 0.3  # keeps every block within the walk's reach, which bounds the weights
GOLDEN_RATIO = (1 + 5**0.5) / 2


class Draws(NamedTuple):
    strata: Array  # for each block of the frame, numbered without gaps
    blocks: Array  # in the order drawn. Any first part of them is a sample too
    weights: Array  # the inverse of each drawn decision's chance, up to a factor for each stratum


def draw_sample(frame: Frame, sampling: str, count: int, random: np.random.Generator) -> Draws:
    if sampling not in SAMPLINGS:
        raise CorrigoError(f"Unknown sampling {sampling!r}. Choose from {', '.join(SAMPLINGS)}.")
    if not len(frame.sizes):
        return Draws(np.empty(0, int), np.empty(0, int), np.empty(0))
    if sampling == "stratified":
        return _stratified(frame, count, random)
    chances = frame.sizes / frame.sizes.sum()
    if sampling == "walk":
        chances = walk_chances(frame.ties(), chances)
    blocks = random.choice(len(chances), count, p=chances)
    return Draws(np.unique(frame.sides, return_inverse=True)[1], blocks, frame.sizes[blocks] / chances[blocks])


def _stratified(frame: Frame, count: int, random: np.random.Generator) -> Draws:
    """Neyman's allocation: a stratum's share is its size times the deviation of its outcomes."""
    bands = len(DOUBT_BANDS) + 1
    kinds, strata = np.unique(bands * frame.sides + np.digitize(frame.doubts, DOUBT_BANDS), return_inverse=True)
    sizes, sides = np.bincount(strata, frame.sizes), kinds // bands
    errors = np.bincount(strata, frame.sizes * frame.doubts)
    usual = np.bincount(sides, errors)[sides] / np.bincount(sides, sizes)[sides]
    doubts = np.minimum((1 - DISTRUST) * errors / sizes + DISTRUST * usual, 0.5)
    spreads = sizes * np.sqrt(doubts * (1 - doubts))
    evenly = spreads / np.bincount(sides, spreads)[sides] / len(set(sides))
    shares = (1 - EVEN_SHARE) * spreads / spreads.sum() + EVEN_SHARE * evenly
    # Steps of the golden ratio keep every first part of the sample close to those shares.
    turns = np.searchsorted(shares.cumsum()[:-1], (random.random() + GOLDEN_RATIO * np.arange(count)) % 1)
    order = np.argsort(strata, kind="stable")
    points = (sizes.cumsum() - sizes)[turns] + random.random(count) * sizes[turns]
    return Draws(strata, order[np.searchsorted(frame.sizes[order].cumsum()[:-1], points, "right")], np.ones(count))


def walk_chances(ties: Ties, start: Array) -> Array:
    """The chance that an annealed random walk ends at each item, found exactly by moving all walkers at once.

    A step goes through one of the item's factors to a member chosen by degree ** (1 / temperature), so a cooling walk
    gathers on well-connected items. Or it jumps, and lands as it started.
    """
    items, factors, _ = ties
    exits = np.bincount(items, minlength=len(start))
    degrees = 1 + np.bincount(items, np.bincount(factors)[factors] - 1, len(start))
    chances = start
    for temperature in TEMPERATURES:
        pulls = degrees[items] ** (1 / temperature)
        passing = np.bincount(factors, chances[items] / exits[items])[factors]
        stepped = np.bincount(items, passing * pulls / np.bincount(factors, pulls)[factors], len(start))
        chances = JUMP_CHANCE * start + (1 - JUMP_CHANCE) * np.where(exits > 0, stepped, chances)
    return chances
