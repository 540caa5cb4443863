"""Every table of a study's results, from plain tables and arrays."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from laconic.analysis import fixed_images, information, primary
from laconic.analysis.levels import tables as level_tables
from laconic.analysis.terms import MATCHED, ORIGINAL, PEOPLE, SEARCHES, WITHOUT_BLANK_LIKE, in_measure

# The tables that blank-like results bear on. Each has a twin without them, named with WITHOUT_BLANK_LIKE.
TWINS = ["information", "matrix", *(f"classes-{method}" for method in SEARCHES)]


class Measured(NamedTuple):
    """A study's endings and ladders, with their amounts in one choice of measure."""

    # One row for each trial, matched guess and search: observer, method, person, photo, item, label, reduction,
    # outcome, answer, frame, measure, unit, amount, bytes, ratio, pixels, levels, blank_like. The outcome is one of
    # information.OUTCOMES, and "wrong" for a search that found nothing.
    endings: pd.DataFrame
    ladders: list[primary.Ladders]


@dataclass(frozen=True)
class StudyData:
    """Observers, makers, methods and reductions are categorical, in the order in which tables should list them."""

    classes: list[str]
    # "" leaves each reduction in its default measure. So does a measure that the reduction lacks.
    by_measure: dict[str, Measured]
    # Answers to finished images: maker, method, reduction, photo, item, image, label, blank_like, provisional, and
    # observer, person, answer.
    judgements: pd.DataFrame
    # A fixed-level study has this, and no endings or judgements.
    levels: level_tables.LevelData | None = None

    @property
    def endings(self) -> pd.DataFrame:
        return self.by_measure[""].endings

    @property
    def ladders(self) -> list[primary.Ladders]:
        return self.by_measure[""].ladders


def report(data: StudyData) -> dict[str, pd.DataFrame]:
    """The tables that have rows, by name."""
    endings, judgements = data.endings, data.judgements
    whole = judgements["method"] == ORIGINAL
    guessed = endings[endings["method"].isin([PEOPLE, MATCHED]) & (endings["outcome"] != "abandoned")]
    # A cross-test has no ladders, so there the reduced images are the finished ones.
    reduced = guessed if len(endings) else fixed_images.others_minimal_images(judgements)
    tables = {
        "outcomes": information.outcomes(endings),
        "originals": fixed_images.originals(judgements),
        "kappa": fixed_images.kappa(judgements),
        "confusion": fixed_images.confusion(reduced, data.classes),
        "confusion-originals": fixed_images.confusion(judgements[whole], data.classes),
        "matrix": fixed_images.matrix(judgements),
    }
    if data.levels:
        tables |= level_tables.tables(data.levels)
    has_blank_like = bool(endings["blank_like"].any() or judgements["blank_like"].any())
    if has_blank_like:
        tables["matrix" + WITHOUT_BLANK_LIKE] = fixed_images.matrix(judgements[~judgements["blank_like"]])
    for measure, measured in data.by_measure.items():
        suffix = in_measure(measure)
        tables |= {name + suffix: table for name, table in _in_one_measure(measured).items()}
        if has_blank_like:
            twins = _with_or_without_blank_like(measured.endings, keep=False)
            tables |= {name + suffix + WITHOUT_BLANK_LIKE: table for name, table in twins.items()}
    return {name: table for name, table in tables.items() if len(table)}


def _in_one_measure(measured: Measured) -> dict[str, pd.DataFrame]:
    endings = measured.endings
    return {
        **primary.tables(endings, measured.ladders),
        f"classes-{MATCHED}": information.by_class(endings[endings["method"].isin([PEOPLE, MATCHED])]),
        **_with_or_without_blank_like(endings, keep=True),
    }


def _with_or_without_blank_like(endings: pd.DataFrame, keep: bool) -> dict[str, pd.DataFrame]:
    tables = {"information": information.needed(endings, keep)}
    for method in SEARCHES:
        if (endings["method"] == method).any():
            tables[f"classes-{method}"] = information.by_class(endings[endings["method"].isin([PEOPLE, method])], keep)
    return tables
