"""What a tags project holds: the text, the factors that a tagger gave it, and any labelled text behind those."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from corrigo.errors import CorrigoError
from corrigo.formats.documents import Documents
from corrigo.tags.corpus import Corpus
from corrigo.tags.features import Features
from corrigo.tags.scheme import Scheme
from corrigo.tags.skips import Skips
from corrigo.tags.tagger import Factors, learn

MOST_STATES = 2**28  # of all tokens. Each takes about 25 bytes


@dataclass
class Evidence:
    scheme: Scheme
    documents: Documents
    corpus: Corpus
    skips: Skips
    factors: Factors
    training: pl.DataFrame | None

    @classmethod
    def of(cls, scheme: Scheme, documents: Documents, training: pl.DataFrame | None, factors: Factors | None) -> Self:
        """Without `factors`, they are learned."""
        if len(documents.tokens) > (most := MOST_STATES // len(scheme.states.kind)):
            raise CorrigoError(
                f"The text has {len(documents.tokens):,} tokens. With {len(scheme.types)} types the limit is {most:,}. "
                "Split it into several projects."
            )
        corpus = Corpus(documents.tokens)
        skips = Skips(corpus)
        if factors is None:
            assert training is not None
            factors = learn(scheme, training, corpus, skips)
        return cls(scheme, documents, corpus, skips, factors, training)

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        factors = Factors(*(stored[name] for name in Factors._fields))
        documents = Documents(stored["texts"], stored["tokens"].rechunk())
        return cls.of(Scheme(stored["labels"].tolist()), documents, stored.get("training"), factors)

    def stored(self) -> dict[str, Any]:
        training = {} if self.training is None else {"training": self.training}
        return {
            "labels": np.array(self.scheme.labels),
            **self.documents._asdict(),
            **self.factors._asdict(),
            **training,
        }

    @cached_property
    def features(self) -> Features:
        return Features(self.corpus)


def splits_hyphens(training: pl.DataFrame | None) -> bool:
    """Raw text is cut as the labelled text was."""
    if training is None:
        return False
    return bool((training["text"] == "-").sum() > 5 * training["text"].str.contains(r"\w-\w").sum())
