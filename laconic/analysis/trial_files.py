"""Trial files in model-vs-human's format."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

import pandas as pd

from laconic.core.errors import LaconicError
from laconic.files.tables import read_table

COLUMNS = ("subj", "object_response", "category", "condition", "imagename")
NOTHING = {"", "nan", "na", "n/a", "#n/a"}
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)


def read_trials(files: Iterable[Path]) -> pd.DataFrame:
    """One row a trial: observer, condition, image, answer, label and right. A lone condition is called "all"."""
    rows: list[tuple] = []
    for file in dict.fromkeys(files):
        try:
            rows += _read(file)
        except LaconicError as error:
            raise LaconicError(f"{file}: {error}") from error
    trials = pd.DataFrame(rows, columns=["observer", "condition", "image", "answer", "label", "file", "line"])
    trials["right"] = trials["answer"] == trials["label"]
    conditions = sorted(trials["condition"].dropna().unique(), key=_numbers_first)
    if len(conditions) < 2:
        # In a one-condition data set people's files say 0, and networks' say NaN.
        trials["condition"], conditions = "all", ["all"]
    for trial in trials[trials["condition"].isna()].head(1).itertuples():
        raise LaconicError(
            f"{trial.file}: line {trial.line} has no condition, while other trials have {len(conditions)} different "
            "ones: fill it in, or give one data set at a time"
        )
    return trials.drop(columns=["file", "line"]).astype({"condition": pd.CategoricalDtype(conditions)})


def stray_answers(trials: pd.DataFrame) -> list[str]:
    """Answers that name no trial's category, and so may be slips of the keyboard."""
    return sorted(set(trials["answer"].unique()) - {*trials["label"].unique(), *NOTHING})


def image_id(name: str) -> str:
    """What is left of a file name without the trial, observer and condition in front."""
    fields = name.lower().split("_")
    return "_".join(fields[-2:]) if len(fields) > 1 and fields[-2].startswith("n0") else fields[-1]


def _read(file: Path) -> Iterator[tuple[str, str | None, str, str, str, Path, int]]:
    rows = read_table(file, COLUMNS)
    if not rows:
        raise LaconicError("there are no trials under the header")
    if not any(row["object_response"] for row in rows):
        raise LaconicError('the column object_response is empty: write "na" where there was no answer')
    for row in rows:
        for column in ("subj", "category", "imagename"):
            if not row[column]:
                raise LaconicError(f"line {row.line} has no {column}")
        answer, label = row["object_response"].casefold(), row["category"].casefold()
        yield row["subj"], _condition(row["condition"]), image_id(row["imagename"]), answer, label, file, row.line


@lru_cache(maxsize=1024)
def _condition(text: str) -> str | None:
    """One name for every spelling: a spreadsheet may write 0.5 as 0.50 or 0,5."""
    if NUMBER.fullmatch(text):
        return repr(float(text.replace(",", "."))).removesuffix(".0")
    return None if text.lower() in NOTHING else text.lower()


def _numbers_first(condition: str) -> tuple[float, str]:
    return float(condition) if NUMBER.fullmatch(condition) else float("inf"), condition
