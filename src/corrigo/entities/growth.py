"""The solution after records were added, changed or removed."""

from dataclasses import replace

from corrigo.entities.evidence import Evidence
from corrigo.entities.records import Records
from corrigo.entities.settings import Role
from corrigo.entities.solution import Solution, score_pairs, solve


def revised(evidence: Evidence, solution: Solution, records: Records) -> tuple[Evidence, Solution]:
    roles = dict.fromkeys(records.cells.columns, Role.IGNORE) | dict(evidence.settings.roles)
    evidence = Evidence(records, replace(evidence.settings, roles=roles))
    return evidence, solve(evidence, score_pairs(evidence, lambda stage: None), [])
