"""Topics by latent semantic analysis, which relates two mentions that share no word."""

import numpy as np

from corrigo.entities.products import sparse_product
from corrigo.kernels import Array

TOPICS, KEPT = 64, 24
# Fewer mentions than this for each topic would give topics that only repeat the words.
MENTIONS_PER_TOPIC = 20
ITERATIONS = 3


def topics(mentions: Array, words: Array, weights: Array, count: int, seed: int) -> tuple[Array, Array, Array]:
    """Each mention's strongest topics, with signed weights of at most unit length."""
    shared = np.bincount(words)[words] > 1
    mentions, weights = mentions[shared], weights[shared].astype(np.float32)
    vocabulary, words = np.unique(words[shared], return_inverse=True)
    rank = min(TOPICS, count // MENTIONS_PER_TOPIC, len(vocabulary) - 1)
    if rank < 1:
        return mentions[:0], words[:0], weights[:0]

    # Subspace iteration towards the leading singular vectors.
    loadings = np.random.default_rng(seed).standard_normal((len(vocabulary), rank + 1), np.float32)
    for _ in range(ITERATIONS):
        vectors = sparse_product(mentions, words, weights, loadings, count)
        loadings = sparse_product(words, mentions, weights, vectors, len(vocabulary))
        strengths, rotation = np.linalg.eigh(loadings.T.astype(float) @ loadings)
        loadings = loadings @ (rotation / np.sqrt(np.maximum(strengths, 1e-9 * strengths[-1]))).astype(np.float32)
    # The strongest direction is what all mentions have in common.
    vectors = sparse_product(mentions, words, weights, loadings, count)[:, :-1]
    # With few topics, unrelated mentions share one by chance, so the vectors are shorter.
    vectors *= rank / TOPICS / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)
    kept = np.sort(np.argsort(-np.abs(vectors), axis=1)[:, :KEPT], axis=1)
    return np.repeat(np.arange(count), kept.shape[1]), kept.ravel(), np.take_along_axis(vectors, kept, 1).ravel()
