"""What the model expected of recent answers, and what came of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from corrigo.model import Outlook
from corrigo.store import Log, Store

ROUND = 10  # answers. The indicators count in these, so that they mean the same at any batch size
ROUNDS_KEPT = 4


class Forecast(NamedTuple):
    """What the model held when it asked a question."""

    decision: Any
    doubt: float  # the chance that the answer differs from the decision
    outlook: Outlook


class Outcome(NamedTuple):
    forecast: Forecast
    agreed: bool
    changes: int  # the decisions changed by the answer, and by any edit, undo or refit before the next


def recent_outcomes(store: Store, log: Log, count: int = ROUND * ROUNDS_KEPT) -> list[Outcome]:
    """Of the latest answers that stand, oldest first. Within a read."""
    answers = {entry.id: entry.value for entry in log.live if entry.action == "answer"}
    outcomes: list[Outcome] = []
    first = min(list(answers)[-count:], default=log.position + 1)
    for entry, changes, saved in store.effects_from(first):
        if entry in answers and saved:
            decision, doubt, outlook = saved
            outcomes.append(Outcome(Forecast(decision, doubt, Outlook(*outlook)), answers[entry] == decision, changes))
        elif outcomes:
            outcomes[-1] = outcomes[-1]._replace(changes=outcomes[-1].changes + changes)
    return outcomes


def rounds(outcomes: Sequence[Outcome], count: int) -> list[Sequence[Outcome]]:
    """Up to `count` of the latest rounds, oldest first. Only the first may be short."""
    ends = range(len(outcomes), 0, -ROUND)[:count]
    return [outcomes[max(end - ROUND, 0) : end] for end in reversed(ends)]
