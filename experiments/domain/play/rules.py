"""What a study's trials need to know of it."""

from dataclasses import dataclass
from functools import lru_cache

from experiments.models import Study
from experiments.models.studies import UNREDUCED


@dataclass(frozen=True)
class Rules:
    study: Study  # shared between requests: read only what opening froze
    class_names: tuple[str, ...]
    reductions: frozenset[str]  # those that have cells


def rules_of(study_id: int, is_preview: bool) -> Rules:
    # Only a preview can be of a draft. Any other study is frozen, so each process reads it once.
    return (_read if is_preview else frozen_rules)(study_id)


def _read(study_id: int) -> Rules:
    study = Study.objects.get(pk=study_id)
    reductions = study.cells.main().values_list("reduction", flat=True).distinct()
    return Rules(study, study.class_set.mapping().names, frozenset(reductions) - {UNREDUCED})


frozen_rules = lru_cache(maxsize=100)(_read)
