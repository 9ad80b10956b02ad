"""Discrete factor graphs and inference on them."""

from corrigo.graph.assignments import Assignment
from corrigo.graph.beliefs import Beliefs
from corrigo.graph.builder import FactorGraph
from corrigo.graph.disk import DiskBeliefs, DiskGraph
from corrigo.graph.flat import ImpossibleError
from corrigo.graph.frozen import FrozenGraph
from corrigo.graph.gains import Gains
from corrigo.graph.marginals import Changes, Marginals
from corrigo.graph.settings import Settings

__all__ = [
    "Assignment",
    "Beliefs",
    "Changes",
    "DiskBeliefs",
    "DiskGraph",
    "FactorGraph",
    "FrozenGraph",
    "Gains",
    "ImpossibleError",
    "Marginals",
    "Settings",
]
