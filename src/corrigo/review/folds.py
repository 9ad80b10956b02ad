"""Cross-validation on the answers."""

from collections.abc import Callable, Sequence

import numpy as np

from corrigo.model import Feedback, Model


def cross_validated(model: Model, live: Sequence[Feedback], folds: int, begin: Callable[[str], None]) -> float | None:
    """The share of answers that the model gets right when refitted without their fold. None under two subjects.

    The questions were picked for being hard, so this is accuracy on the questions asked, and not on the whole.
    """
    answers = sorted((entry for entry in live if entry.action == "answer"), key=lambda entry: entry.binding)
    said = {entry.subject: entry.value for entry in answers}
    if len(said) < 2:
        return None
    subjects = list(said)
    accuracies: list[float] = []
    for fold in np.array_split(np.random.default_rng(0).permutation(len(said)), min(folds, len(said))):
        begin(f"fold {len(accuracies) + 1}")
        held_out = {subjects[place] for place in fold}
        trained = model.refitted([entry for entry in live if entry.action != "answer" or entry.subject not in held_out])
        accuracies.append(sum(trained.decide(subject) == said[subject] for subject in held_out) / len(held_out))
    return float(np.mean(accuracies))
