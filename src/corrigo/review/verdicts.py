"""Whether the result agrees with an entry, and why, in a sentence."""

from collections import defaultdict
from collections.abc import Hashable
from functools import cached_property

import numpy as np

from corrigo.model import Feedback, Model, Verdict
from corrigo.review.panel import Panel
from corrigo.review.wording import percent

LEAST_CONTESTED = 0.1  # the doubt about an entry's truth


class Verdicts:
    def __init__(self, model: Model, panel: Panel) -> None:
        self._model, self._panel = model, panel

    def on(self, entry: Feedback) -> Verdict:
        adopted = self._model.holds(entry)
        reason = self._of_binding(entry, adopted) if entry.binding else self._of_weighed(entry, adopted)
        return Verdict(entry, adopted, reason)

    def contested(self) -> list[Verdict]:
        """Edits in doubt, and answers that another person contradicts. One entry stands for each claim."""
        hearing, found = self._panel.hearing(self._model), {}
        doubts = np.minimum(hearing.judgement.truths, 1 - hearing.judgement.truths)
        for entry in self._panel.live:
            if (place := self._places.get(entry.id)) is None:
                continue
            opinion, doubt, settled = hearing.opinions[place], doubts[place], hearing.settled[place]
            is_disputed = len(self._sides[opinion.topic]) > 1
            is_open = entry.action != "answer" and (doubt > LEAST_CONTESTED or not self._model.holds(entry))
            if (entry.weight or hearing.judgement.held_back[place]) and not settled and (is_disputed or is_open):
                found[opinion.topic, opinion.value] = doubt * opinion.stake, entry
        return [self.on(entry) for _, entry in sorted(found.values(), key=lambda pair: -pair[0])]

    def _of_binding(self, entry: Feedback, adopted: bool) -> str:
        if adopted:
            return "Adopted: it binds."
        newer = self._overruling[entry.id]
        return f"Overruled by newer feedback that binds: {', '.join(newer)}." if newer else "What it names is gone."

    def _of_weighed(self, entry: Feedback, adopted: bool) -> str:
        hearing, start = self._panel.hearing(self._model), "Adopted:" if adopted else "Outweighed:"
        if (place := self._places.get(entry.id)) is None:
            return f"{start} its author has spoken on it again since."
        opinion, settled = hearing.opinions[place], hearing.settled[place]
        if settled:
            return f"{start} binding feedback {'confirms' if settled > 0 else 'speaks against'} it."
        if hearing.judgement.held_back[place] and not adopted:
            return "Held back until it or its author is checked, as unchecked people can change only so much."
        sides = self._sides[opinion.topic]
        allies = round(sides.get(opinion.value, 0) - entry.weight, 1)
        rivals = round(sum(sides.values()) - sides.get(opinion.value, 0), 1)
        parts = [
            f"it weighs {entry.weight:.1f}" if entry.weight else "its author's record gives it no weight",
            f"the evidence alone makes it {percent(opinion.chance)} likely",
            *([f"others back it with {allies:.1f}"] if allies else []),
            *([f"others oppose it with {rivals:.1f}"] if rivals else []),
        ]
        return f"{start} {', '.join(parts[:-1])}, and {parts[-1]}."

    @cached_property
    def _overruling(self) -> dict[int, list[str]]:
        newer = defaultdict(list)
        for overruled, by in self._model.conflicts():
            newer[overruled].append(str(by))
        return newer

    @cached_property
    def _places(self) -> dict[int, int]:
        return {entry.id: place for place, entry in enumerate(self._panel.hearing(self._model).entries)}

    @cached_property
    def _sides(self) -> dict[Hashable, dict[Hashable, float]]:
        """By topic and value, the sum of the weights, where there are any."""
        hearing = self._panel.hearing(self._model)
        sides: dict[Hashable, dict[Hashable, float]] = defaultdict(lambda: defaultdict(float))
        for heard, opinion in zip(hearing.entries, hearing.opinions, strict=True):
            if (entry := self._panel.entry(heard.id)) and entry.weight:
                sides[opinion.topic][opinion.value] += entry.weight
        return sides
