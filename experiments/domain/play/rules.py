"""What a study's trials need to know of it."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from experiments.models import Study
from experiments.models.studies import UNREDUCED
from laconic.core.factors import between_people


@dataclass(frozen=True)
class Rules:
    study: Study  # shared between requests: read only what opening froze
    class_names: tuple[str, ...]
    reductions: frozenset[str]  # those that have cells
    levels: tuple[tuple[str, str], ...]  # each fixed level's reduction and name
    # By the condition that a person is assigned to, those of their photos. Empty without factors.
    conditions: dict[str, list[str]]

    def height_of(self, reduction: str, level: str) -> float:
        """From 0 at a reduction's lowest fixed level to 1 at its highest."""
        own = sorted(name for each, name in self.levels if each == reduction)
        return own.index(level) / (len(own) - 1)


def rules_of(study_id: int, is_preview: bool) -> Rules:
    # Only a preview can be of a draft. Any other study is frozen, so each process reads it once.
    return (_read if is_preview else frozen_rules)(study_id)


def _read(study_id: int) -> Rules:
    study = Study.objects.get(pk=study_id)
    reductions = study.cells.main().values_list("reduction", flat=True).distinct()
    levels = study.cells.main().values_list("reduction", "origin").distinct() if study.traits.has_fixed_levels else ()
    conditions = defaultdict(list)
    for condition in study.cells.main().values_list("condition", flat=True).distinct() if study.factors else ():
        conditions[between_people(condition, study.design_factors)].append(condition)
    names = study.class_set.mapping().names
    return Rules(study, names, frozenset(reductions) - {UNREDUCED}, tuple(levels), dict(conditions))


frozen_rules = lru_cache(maxsize=100)(_read)
