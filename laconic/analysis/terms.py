"""The names that tables, figures and pages share. Light enough for the web process to import."""

from collections import Counter
from collections.abc import Sequence

from laconic.core.matched import THRESHOLD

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

THRESHOLDS = (0.1, 0.2, 0.3, 0.4, THRESHOLD, 0.6, 0.7, 0.8, 0.9)
MEAN_IMAGE = "mean-image"
NO_ANSWER = "(no answer)"
WITHOUT_BLANK_LIKE = "-without-blank-like"

SEED = 2020
RESAMPLES = 2000
# With fewer people or photos than this there is no interval.
FEWEST = 5

# Beyond this number of classes, figures have no room for their names.
MOST_NAMED_CLASSES = 50

# Each figure, and the table that it is drawn from.
FIGURES = {
    "recognition": "recognition",
    "thresholds": "thresholds",
    "ratios": "information",
    "bytes": "information",
    **{f"classes-{method}": f"classes-{method}" for method in (MATCHED, *SEARCHES)},
    **{name: name for name in ("matrix", "originals", "confusion", "confusion-originals", "kappa", "flow")},
}


def short_names(observers: Sequence[str]) -> dict[str, str]:
    """A network goes by its architecture, unless another differs from it only in its weights."""
    stems = {name: name.split("@")[0].split(".")[0] for name in observers}
    uses = Counter(stems.values())
    return {name: stem if uses[stem] == 1 else name for name, stem in stems.items()}
