"""The names that tables, figures and pages share. Light enough for the web process to import."""

from laconic.core import matched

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
# With fewer people or photos than this there is no interval.
FEWEST = matched.FEWEST

# Beyond this number of classes, figures have no room for their names.
MOST_NAMED_CLASSES = 50

# With a reduction's name after it, the figure of that reduction's factors alone.
ONE_COMPARISON = "factors-"
# Each figure, and the table that it is drawn from.
FIGURES = {
    **{name: name for name in ("comparison", "cautions", "recognition")},
    "ratios": "information",
    "bytes": "information",
    **{f"classes-{method}": f"classes-{method}" for method in (MATCHED, *SEARCHES)},
    **{name: name for name in ("matrix", "originals", "confusion", "confusion-originals", "kappa", "flow")},
}
