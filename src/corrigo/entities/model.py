"""Beliefs about entities, as a project uses them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from corrigo import progress
from corrigo.entities.agenda import EntityAgenda
from corrigo.entities.confidence import confidence
from corrigo.entities.doubts import Doubts
from corrigo.entities.evidence import Evidence
from corrigo.entities.frame import EntityFrame, pairwise_metrics
from corrigo.entities.records import Records, result_table
from corrigo.entities.regions import Regions
from corrigo.entities.scores import Scores
from corrigo.entities.settings import Role, Settings
from corrigo.entities.solution import Solution, score_pairs, solve
from corrigo.entities.statements import Constraints, Statement
from corrigo.entities.tally import pairs_changed
from corrigo.errors import CorrigoError
from corrigo.formats import write_table
from corrigo.kernels import Array
from corrigo.model import Feedback, RefitSchedule, Subject

OPTIONS = ("same", "different")
# The first answers teach the most, so refits start often. They are this share of the feedback apart, within bounds.
REFIT_SHARE, SHORTEST_INTERVAL, LONGEST_INTERVAL = 0.25, 5, 10
# A refit reads every pair. From this many records it runs in the background, and ever more seldom.
LARGE_TABLE, RECORDS_PER_INTERVAL = 10_000, 5000
# How many records it gets through while a person gives one answer. After reopening it must score the pairs too.
RECORDS_PER_LAG, RECORDS_PER_LAG_UNSCORED = 25_000, 4000


class EntityModel:
    unit, sides = "pair", 2

    def __init__(
        self, evidence: Evidence, regions: Regions, live: Sequence[Feedback], scores: Scores | None = None
    ) -> None:
        self._evidence, self._regions, self._scores, self._live = evidence, regions, scores, live
        self._statements: dict[int, Statement] = {}
        self._doubts: Doubts | None = None
        self._agenda: EntityAgenda | None = None

    @classmethod
    def resolve(cls, records: Records, settings: Settings) -> Self:
        with progress.stages("Resolving", 4) as advance:
            advance("reading the columns")
            evidence = Evidence.with_inferred_roles(records, settings)
            scores = score_pairs(evidence, advance)
            advance("forming entities")
            return cls(evidence, Regions(evidence, solve(evidence, scores, [])), [], scores)

    @classmethod
    def restore(
        cls, stored: Mapping[str, Any], settings: Settings, beliefs: Mapping[str, Array], live: Sequence[Feedback]
    ) -> Self:
        records = Records.from_parts(stored)
        roles = dict(zip(records.cells.columns, json.loads(beliefs["roles"].tobytes()), strict=True))
        evidence = Evidence(records, replace(settings, roles=roles), beliefs["rows"])
        regions = Regions(
            evidence, Solution.from_arrays(beliefs), beliefs["current_labels"], beliefs["current_chances"]
        )
        return cls(evidence, regions, live)

    def revised(self, evidence: Evidence, solution: Solution, live: Sequence[Feedback]) -> Self:
        """A model of other records, with the feedback applied to their solution."""
        model = type(self)(evidence, Regions(evidence, solution), [])
        model.update(live, live)
        return model

    def stored_evidence(self) -> dict[str, Any]:
        return self.records.parts()

    def beliefs(self) -> dict[str, Array]:
        roles = json.dumps([self.roles[column] for column in self.records.cells.columns])
        return self._regions.solution.as_arrays() | {
            "roles": np.frombuffer(roles.encode(), np.uint8),
            "rows": self._evidence.rows,
            "current_labels": self._regions.labels,
            "current_chances": self._regions.edges.chances,
        }

    @property
    def evidence(self) -> Evidence:
        return self._evidence

    @property
    def solution(self) -> Solution:
        return self._regions.solution

    @property
    def labels(self) -> Array:
        """Each record's entity under the feedback, as the first of its records."""
        return self._regions.labels

    def entity_ids(self, records: Array) -> pl.Series:
        return self._evidence.ids.gather(self.labels[records])

    @property
    def records(self) -> Records:
        return self._evidence.records

    @property
    def roles(self) -> Mapping[str, Role]:
        return self._evidence.settings.roles

    def entity_of(self, record: str) -> list[str]:
        labels = self._regions.labels
        return sorted(self._evidence.ids.filter(labels == labels[self._evidence.numbers([record])]))

    def agenda(self) -> EntityAgenda:
        if self._agenda is None:
            self._doubts = self._doubts or Doubts(self._regions)
            self._agenda = EntityAgenda(self._evidence, self._regions.labels, self._doubts.table)
        return self._agenda

    def frame(self) -> EntityFrame:
        return EntityFrame(self._evidence, self._regions.labels, self._regions.edges)

    def metrics(self, decided: Array, wrong: Array) -> dict[str, Array]:
        return pairwise_metrics(decided, wrong)

    def decide(self, subject: Subject) -> str:
        left, right = self._regions.labels[self._evidence.numbers(subject)]
        return "same" if left == right else "different"

    def decisions(self) -> Array:
        return self._regions.labels.copy()

    def differences(self, earlier: Array) -> int:
        return pairs_changed(earlier, self._regions.labels)

    def options(self, subject: Subject) -> tuple[Any, ...]:
        if len(set(self._evidence.numbers(subject))) != 2:
            raise CorrigoError("A question about entities names two different records.")
        return OPTIONS

    def update(self, live: Sequence[Feedback], changed: Sequence[Feedback]) -> None:
        self._live, self._agenda = live, None
        records = self._regions.apply(self._parsed(live), self._parsed(changed))
        if self._doubts is not None:
            self._doubts.refresh(records)

    def refit_schedule(self) -> RefitSchedule | None:
        records, interval = len(self._evidence), int(REFIT_SHARE * len(self._live))
        if self._evidence.settings.model == "paper":
            return None
        if records < LARGE_TABLE:
            return RefitSchedule(min(max(interval, SHORTEST_INTERVAL), LONGEST_INTERVAL), 0)
        lag = -(-records // (RECORDS_PER_LAG if self._scores else RECORDS_PER_LAG_UNSCORED))
        return RefitSchedule(max(interval, 2 * LONGEST_INTERVAL, records // RECORDS_PER_INTERVAL), lag)

    def refitted(self, live: Sequence[Feedback]) -> Self:
        evidence, statements = self._evidence, self._parsed(live)
        self._scores = self._scores or score_pairs(evidence, lambda stage: None)
        model = type(self)(evidence, Regions(evidence, solve(evidence, self._scores, statements)), [], self._scores)
        model._statements = {each.id: each for each in statements}
        model.update(live, live)
        return model

    def conflicts(self) -> list[tuple[int, int]]:
        return sorted(Constraints(self._parsed(self._live)).conflicts)

    def summary(self) -> dict[str, Any]:
        sizes = np.bincount(self._regions.labels)
        return {
            "records": len(self._evidence),
            "entities": int(np.count_nonzero(sizes)),
            "largest_entity": int(sizes.max()),
            "roles": {column: role.value for column, role in self.roles.items()},
        }

    def result(self) -> pl.DataFrame:
        """An entity is named after one of its records, whatever the order of the rows."""
        labels, records = self._regions.labels, np.empty_like(self._evidence.rows)
        records[self._evidence.rows] = np.arange(len(records))
        sureness = confidence(self._regions.edges, labels).round(4)
        return result_table(self.records, self._evidence.ids.gather(labels[records]), pl.Series(sureness[records]))

    def export(self, path: Path) -> None:
        write_table(self.result(), path)

    def _parsed(self, entries: Sequence[Feedback]) -> list[Statement]:
        for entry in entries:
            if entry.id not in self._statements:
                self._statements[entry.id] = Statement.of(entry, self._evidence)
        return [self._statements[entry.id] for entry in entries]
