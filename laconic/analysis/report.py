"""Every table of a study's results, from plain tables and arrays."""

from dataclasses import dataclass

import pandas as pd

from laconic.analysis import fixed_images, information, primary
from laconic.analysis.terms import MATCHED, ORIGINAL, PEOPLE, SEARCHES, WITHOUT_BLANK_LIKE

# The tables that blank-like results bear on. Each has a twin without them, named with WITHOUT_BLANK_LIKE.
TWINS = ["information", "matrix", *(f"classes-{method}" for method in SEARCHES)]


@dataclass(frozen=True)
class StudyData:
    """Observers, makers, methods and reductions are categorical, in the order in which tables should list them."""

    classes: list[str]
    # One row for each trial, matched guess and search: observer, method, person, photo, label, reduction, outcome,
    # answer, frame, amount, bytes, ratio, pixels, levels, blank_like. The outcome is one of information.OUTCOMES, and
    # "wrong" for a search that found nothing.
    endings: pd.DataFrame
    ladders: list[primary.Ladders]
    # Answers to finished images: maker, method, reduction, photo, image, label, blank_like, provisional, and
    # observer, person, answer.
    judgements: pd.DataFrame


def report(data: StudyData) -> dict[str, pd.DataFrame]:
    """The tables that have rows, by name."""
    endings, judgements = data.endings, data.judgements
    whole = judgements["method"] == ORIGINAL
    guessed = endings[endings["method"].isin([PEOPLE, MATCHED]) & (endings["outcome"] != "abandoned")]
    # A cross-test has no ladders, so there the reduced images are the finished ones.
    reduced = guessed if len(endings) else fixed_images.others_minimal_images(judgements)
    tables = {
        **primary.tables(endings, data.ladders),
        "outcomes": information.outcomes(endings),
        "originals": fixed_images.originals(judgements),
        "kappa": fixed_images.kappa(judgements),
        "confusion": fixed_images.confusion(reduced, data.classes),
        "confusion-originals": fixed_images.confusion(judgements[whole], data.classes),
        f"classes-{MATCHED}": information.by_class(endings[endings["method"].isin([PEOPLE, MATCHED])]),
        **_with_or_without_blank_like(data, keep=True),
    }
    if endings["blank_like"].any() or judgements["blank_like"].any():
        twins = _with_or_without_blank_like(data, keep=False)
        tables |= {name + WITHOUT_BLANK_LIKE: table for name, table in twins.items()}
    return {name: table for name, table in tables.items() if len(table)}


def _with_or_without_blank_like(data: StudyData, keep: bool) -> dict[str, pd.DataFrame]:
    endings, judgements = data.endings, data.judgements[keep | ~data.judgements["blank_like"]]
    tables = {
        "information": information.needed(endings, keep),
        "matrix": fixed_images.matrix(judgements),
    }
    for method in SEARCHES:
        if (endings["method"] == method).any():
            tables[f"classes-{method}"] = information.by_class(endings[endings["method"].isin([PEOPLE, method])], keep)
    return tables
