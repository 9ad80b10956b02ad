"""What is known of the sources and the posts besides their claims, in standard scores."""

import numpy as np
import polars as pl

from corrigo.claims.evidence import NO_POST, Evidence
from corrigo.claims.language import signs
from corrigo.claims.table import FEATURE

LEAST_DEVIATION = 1e-4  # or rounding would pass for a difference
MOST_DEVIATIONS = 4


def source_features(evidence: Evidence) -> pl.DataFrame:
    """Each numeric column's mean for each source. Logarithms keep a few huge counts from ruling the rest."""
    if not (names := [name for name in evidence.table.columns if name.startswith(FEATURE)]):
        return pl.DataFrame()
    logs = pl.col(names).sign() * pl.col(names).abs().log1p()
    means = evidence.table.group_by("source").agg(logs.mean()).sort("source").drop("source")
    return _standardised(means.rename(lambda name: name.removeprefix(FEATURE)))


def post_features(evidence: Evidence) -> pl.DataFrame:
    """Each post is measured against those that say the same, or negation would count against every denial."""
    if not len(evidence.posts):
        return pl.DataFrame()
    layout, has_post, saying = evidence.layout, evidence.post != NO_POST, np.zeros(len(evidence.posts), int)
    sayings = 2 * evidence.label[layout.said] * evidence.shares_labels + layout.denies
    saying[evidence.post[has_post]] = sayings[has_post]
    table, sign = signs(evidence.table["text"].gather(evidence.posts)), pl.exclude("saying")
    return _standardised(table.with_columns(saying=saying).select(sign - sign.mean().over("saying")))


def _standardised(features: pl.DataFrame) -> pl.DataFrame:
    scores = (pl.all() - pl.all().mean()) / (pl.all().std(0) + LEAST_DEVIATION)
    return features.select(scores.fill_null(0).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS).round(4).cast(pl.Float32))
