"""The hierarchical coreference model of Wick, Kobren and McCallum, over flat arrays. See docs/hierarchy.md."""

from corrigo.entities.hierarchy.canopies import Canopies
from corrigo.entities.hierarchy.model import (
    REFERENCE_FIELDS,
    Bags,
    FieldWeights,
    Links,
    Model,
    Sources,
    Spellings,
    Weights,
    reference_weights,
)
from corrigo.entities.hierarchy.parents import nested_forest, roots
from corrigo.entities.hierarchy.sampler import Sample, Sampler, sample, score, tree_scores

__all__ = [
    "REFERENCE_FIELDS",
    "Bags",
    "Canopies",
    "FieldWeights",
    "Links",
    "Model",
    "Sample",
    "Sampler",
    "Sources",
    "Spellings",
    "Weights",
    "nested_forest",
    "reference_weights",
    "roots",
    "sample",
    "score",
    "tree_scores",
]
