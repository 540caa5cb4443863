"""How much information each observer needed, where they recognised the photo."""

import pandas as pd

from laconic.analysis import intervals
from laconic.analysis.intervals import clusters_of, named
from laconic.analysis.recognition import is_recognised
from laconic.analysis.terms import MATCHED, PEOPLE

GROUPS = ["reduction", "method", "observer"]
# The box runs from the first quartile to the third, and the whiskers from the 5th percentile to the 95th.
BOX = {"p5": 0.05, "q1": 0.25, "median": 0.5, "q3": 0.75, "p95": 0.95}
OUTCOMES = ["recognised", "right_at_void", "wrong", "gave_up", "timed_out", "abandoned"]


def overview(endings: pd.DataFrame, keep_blank_like: bool = True, groups: list[str] = GROUPS) -> pd.DataFrame:
    """Accuracy, and the boxes of amounts, ratios and bytes, without intervals. An abandoned trial is not an attempt."""
    recognised, measured = is_recognised(endings), _measured(endings, keep_blank_like)
    marks = endings[groups].assign(
        attempts=endings["outcome"] != "abandoned",
        recognised=recognised,
        blank_like=endings["blank_like"],
        measured=measured,
        at_first_step=measured & (endings["frame"] == 1) & endings["method"].isin([PEOPLE, MATCHED]),
    )
    table = marks.groupby(groups, observed=True).sum()
    table["accuracy"] = table["recognised"] / table["attempts"]
    # The ladder has nothing below its first step, so a median that sits there is only an upper bound.
    table["at_most"] = table.pop("at_first_step") * 2 > table["measured"]
    table = table.join(endings.groupby(groups, observed=True)[["measure", "unit"]].first())
    found = endings[groups].join(endings[["amount", "ratio", "bytes", "pixels", "levels"]].where(measured))
    by_group = found.groupby(groups, observed=True)
    for quantity in ("amount", "ratio", "bytes"):
        for name, share in BOX.items():
            table[f"{name}_{quantity}"] = by_group[quantity].quantile(share)
    return table.join(by_group[["pixels", "levels"]].median().add_prefix("median_")).reset_index()


def needed(endings: pd.DataFrame, keep_blank_like: bool = True) -> pd.DataFrame:
    """The overview, with intervals for the accuracy and the median amount."""
    rows = []
    for _, own in endings.groupby(GROUPS, observed=True):
        attempts, measured = own[own["outcome"] != "abandoned"], own[_measured(own, keep_blank_like)]
        accuracy = intervals.share(is_recognised(attempts), *clusters_of(attempts))
        amount = intervals.median(measured["amount"], *clusters_of(measured))
        rows.append(named("accuracy", accuracy) | named("median_amount", amount))
    return overview(endings, keep_blank_like).assign(**pd.DataFrame(rows).to_dict("series"))


def by_class(endings: pd.DataFrame, keep_blank_like: bool = True) -> pd.DataFrame:
    return overview(endings, keep_blank_like, ["reduction", "label", "method", "observer"])


def outcomes(endings: pd.DataFrame) -> pd.DataFrame:
    """How people's trials ended, by reduction."""
    trials = endings[endings["method"] == PEOPLE]
    counts = pd.crosstab(trials["reduction"], trials["outcome"]).reindex(columns=OUTCOMES, fill_value=0)
    return counts.assign(trials=counts.sum(axis=1)).reset_index()


def _measured(endings: pd.DataFrame, keep_blank_like: bool) -> pd.Series:
    return is_recognised(endings) & (keep_blank_like | ~endings["blank_like"])
