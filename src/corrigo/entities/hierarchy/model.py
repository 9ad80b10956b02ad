"""What a forest is scored on: the mentions' evidence and the factors' weights."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from corrigo.kernels import Array


class Spellings(NamedTuple):
    """Word `w` is spelt with the code points `letters[starts[w]:starts[w + 1]]`."""

    starts: Array
    letters: Array


class Bags(NamedTuple):
    """Mention `m` holds `words[starts[m]:starts[m + 1]]` at `weights`. Word `w` belongs to field `word_fields[w]`.

    Words whose weight is not positive are ignored. Only the words of name fields need a spelling.
    """

    starts: Array
    words: Array
    weights: Array
    word_fields: Array
    spellings: Spellings | None = None

    @staticmethod
    def empty(mentions: int) -> "Bags":
        nothing = np.empty(0, np.int64)
        return Bags(np.zeros(mentions + 1, np.int64), nothing, np.empty(0), nothing)


class Links(NamedTuple):
    """Each weight is earned while its two mentions share a root."""

    left: Array
    right: Array
    weights: Array


class Sources(NamedTuple):
    """Each pair of mentions from source `s` under one root pays `penalties[s]`."""

    of_mention: Array
    penalties: Array


class FieldWeights(NamedTuple):
    """The weights of one field. A positive `conflict` makes it a name field; a root pays `missing` for an empty bag."""

    cosine: float = 0.0
    shift: float = 0.0
    entropy: float = 0.0
    complexity: float = 0.0
    conflict: float = 0.0
    conflict_cap: float = 16.0
    missing: float = 0.0

    @property
    def matters(self) -> bool:
        return any((self.cosine, self.entropy, self.complexity, self.conflict, self.missing))


class Weights(NamedTuple):
    """`entity` and `subentity` are penalties, and `size` rewards large entities."""

    fields: Sequence[FieldWeights] = ()
    entity: float = 0.0
    subentity: float = 0.0
    size: float = 0.0


class Model(NamedTuple):
    bags: Bags
    weights: Weights
    links: Links | None = None
    sources: Sources | None = None

    @property
    def mentions(self) -> int:
        return len(self.bags.starts) - 1


REFERENCE_FIELDS = {
    "coauthors": FieldWeights(cosine=4.0, shift=-0.125, entropy=0.125, complexity=0.25),
    "venue": FieldWeights(cosine=4.0, shift=-0.125, entropy=0.125, complexity=0.25),
    "keywords": FieldWeights(cosine=2.0, shift=-0.125, entropy=0.25, complexity=0.25),
    "topics": FieldWeights(cosine=4.0, shift=-0.25, entropy=0.75, complexity=0.25),
    "first_name": FieldWeights(conflict=3.0, conflict_cap=16.0, missing=2.0),
    "middle_name": FieldWeights(conflict=3.0, conflict_cap=26.0, missing=0.25),
}


def reference_weights(fields: Iterable[str]) -> Weights:
    """The defaults of the authors' code, for fields named by the keys of `REFERENCE_FIELDS`."""
    return Weights([REFERENCE_FIELDS[field] for field in fields], entity=2.0, subentity=0.25, size=0.05)
