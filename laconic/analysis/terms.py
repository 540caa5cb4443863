"""The names that tables, figures and pages share. Light enough for the web process to import."""

from laconic.core import matched
from laconic.core.factors import MOST_FACTORS
from laconic.core.reductions.measures import MEASURES

# How an image was arrived at.
ORIGINAL, PEOPLE, MATCHED, CONFIDENT, MINIMAL = METHODS = ("original", "people", "matched", "confident", "minimal")
METHOD_NAMES = {
    ORIGINAL: "Originals",
    PEOPLE: "Right guesses",
    MATCHED: "Matched protocol",
    CONFIDENT: "Confident minimal image",
    MINIMAL: "Minimal image",
}
SEARCHES = (CONFIDENT, MINIMAL)
KNOWS = "the search knows the answer"
HUMANS, BOTS = "People", "Bots (simulated)"

MEAN_IMAGE = "mean-image"
NO_ANSWER = "(no answer)"
WITHOUT_BLANK_LIKE = "-without-blank-like"

SEED = 2020
RESAMPLES = 2000
# Where each resample takes a fit. They only estimate a variance, for which these are plenty.
FIT_RESAMPLES = 500
# With fewer people or photos than this there is no interval.
FEWEST = matched.FEWEST

# Beyond this number of classes, figures have no room for their names.
MOST_NAMED_CLASSES = 50

# With a reduction's name after it, the figure of that reduction's factors alone.
ONE_COMPARISON = "factors-"
# Likewise, the figure of one reduction's psychometric curves.
ONE_CURVE = "curve-"
LADDERS = "ladders"
# The recognition gap's tables.
GAP, GAP_BY_REDUCTION, GAP_BY_IMAGE = "gap", "gap-by-reduction", "gap-by-image"
# The figures that are also drawn for one reduction at a time, and how those are named.
BY_REDUCTION = {"comparison": ONE_COMPARISON, "curves": ONE_CURVE}
# A study has these two for each split, with its number: one for each factor, for the link and for a question.
CONTRASTS, SPLIT_CURVES = "contrasts", "split"
OF_SPLITS = tuple(f"{name}-{number}" for name in (CONTRASTS, SPLIT_CURVES) for number in range(1, MOST_FACTORS + 3))
# Each is drawn from the table of its name.
FIGURES = (
    *("comparison", "cautions", "recognition", "information", *(f"classes-{x}" for x in (MATCHED, *SEARCHES))),
    *("matrix", "originals", "confusion", "confusion-originals", "kappa", "flow", LADDERS),
    *(GAP, GAP_BY_REDUCTION),
    *("curves", "consistency", *OF_SPLITS),
)
# The tables that differ by measure. Under its plain name, each has every reduction in its default measure.
MEASURED: tuple[str, ...] = (
    "comparison",
    "machines",
    "cautions",
    "recognition",
    "landmarks",
    "information",
    "curves",
    "thresholds",
    *OF_SPLITS,
)
MEASURED += tuple(f"classes-{method}" for method in (MATCHED, *SEARCHES))


def in_measure(measure: str) -> str:
    """What follows the name of a table or figure in that measure. WITHOUT_BLANK_LIKE comes after it."""
    return f"-in-{measure}" if measure else ""


def split_name(name: str) -> tuple[str, str]:
    """A table's or figure's plain name, and the suffixes that name its measure and leave blank-like results out."""
    plain = name.removesuffix(WITHOUT_BLANK_LIKE)
    plain = next((plain.removesuffix(end) for end in map(in_measure, MEASURES) if plain.endswith(end)), plain)
    return plain, name.removeprefix(plain)
