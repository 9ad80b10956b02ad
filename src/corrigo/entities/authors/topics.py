"""Topics by latent semantic analysis, which relates two mentions that share no word."""

import numpy as np

from corrigo.kernels import Array, lean_kernel, plain

TOPICS, KEPT = 64, 24
# Fewer mentions than this for each topic would give topics that only repeat the words.
MENTIONS_PER_TOPIC = 20
ITERATIONS = 3


def topics(mentions: Array, words: Array, weights: Array, count: int, seed: int) -> tuple[Array, Array, Array]:
    """Each mention's strongest topics, with signed weights of at most unit length."""
    shared = np.bincount(words)[words] > 1
    mentions, weights = plain(mentions[shared], np.int64), plain(weights[shared], np.float32)
    vocabulary, words = np.unique(words[shared], return_inverse=True)
    rank = min(TOPICS, count // MENTIONS_PER_TOPIC, len(vocabulary) - 1)
    if rank < 1:
        return mentions[:0], words[:0], weights[:0]

    def product(rows: Array, columns: Array, dense: Array, height: int) -> Array:
        result = np.zeros((height, rank + 1), np.float32)
        _multiply(rows, columns, weights, plain(dense, np.float32), result)
        return result

    # Subspace iteration towards the leading singular vectors.
    loadings = np.random.default_rng(seed).standard_normal((len(vocabulary), rank + 1), np.float32)
    for _ in range(ITERATIONS):
        loadings = product(words, mentions, product(mentions, words, loadings, count), len(vocabulary))
        strengths, rotation = np.linalg.eigh(loadings.T.astype(float) @ loadings)
        loadings = loadings @ (rotation / np.sqrt(np.maximum(strengths, 1e-9 * strengths[-1]))).astype(np.float32)
    # The strongest direction is what all mentions have in common.
    vectors = product(mentions, words, loadings, count)[:, :-1]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    kept = np.sort(np.argsort(-np.abs(vectors), axis=1)[:, :KEPT], axis=1)
    return np.repeat(np.arange(count), kept.shape[1]), kept.ravel(), np.take_along_axis(vectors, kept, 1).ravel()


@lean_kernel
def _multiply(rows: Array, columns: Array, weights: Array, dense: Array, result: Array) -> None:
    for entry in range(len(rows)):
        row, column, weight = rows[entry], columns[entry], weights[entry]
        for topic in range(dense.shape[1]):
            result[row, topic] += weight * dense[column, topic]
