"""What observers made of the same finished images: originals, and each other's minimal images."""

from itertools import combinations

import pandas as pd

from laconic.analysis import agreement, intervals
from laconic.analysis.intervals import Estimate, clusters_of, named
from laconic.analysis.terms import MEAN_IMAGE, NO_ANSWER, ORIGINAL, PEOPLE

IMAGE_SET = ["reduction", "method", "maker"]


def matrix(judgements: pd.DataFrame) -> pd.DataFrame:
    """Accuracy by whose minimal images they are, and who classifies them."""
    rows = []
    groups = [*IMAGE_SET, "observer"]
    for key, own in _marked(judgements[judgements["method"] != ORIGINAL]).groupby(groups, observed=True):
        accuracy, by_construction = _accuracy(own), _judges_own_images(own)
        if by_construction:
            accuracy = accuracy._replace(low=float("nan"), high=float("nan"))
        images = own.drop_duplicates("image")
        counts = {"images": len(images), "provisional": images["provisional"].sum(), "judgements": len(own)}
        counts |= {"own_images": by_construction}
        rows.append(dict(zip(groups, key, strict=True)) | counts | named("accuracy", accuracy))
    return pd.DataFrame(rows)


def originals(judgements: pd.DataFrame) -> pd.DataFrame:
    """Accuracy on the originals, and whether a classifier trails the mean image on the photos that both have seen."""
    judged = _marked(judgements[judgements["method"] == ORIGINAL])
    baseline = judged[judged["observer"] == MEAN_IMAGE].set_index("photo")["right"]
    rows = []
    for observer, own in judged.groupby("observer", observed=True):
        shared = own[own["photo"].isin(baseline.index) & own["person"].isna()]
        below = bool(shared["right"].sum() < baseline.loc[shared["photo"]].sum()) if len(shared) else None
        counts = {"observer": observer, "photos": own["photo"].nunique(), "judgements": len(own)}
        rows.append(counts | named("accuracy", _accuracy(own)) | {"below_mean_image": below})
    return pd.DataFrame(rows)


def kappa(judgements: pd.DataFrame) -> pd.DataFrame:
    """Error consistency of each pair of observers, on each maker's images. People are pooled as one observer.

    Reductions stay apart, or two observers would agree merely because one reduction is harder than another.
    """
    rows = []
    for key, images in _marked(judgements).groupby(IMAGE_SET, observed=True):
        # A classifier is right on all its own minimal images, which leaves it no errors to share.
        judges = [(name, own) for name, own in images.groupby("observer", observed=True) if not _judges_own_images(own)]
        found = [(name, name, *agreement.among_people(own)) for name, own in judges if own["person"].notna().any()]
        for (a, first), (b, second) in combinations(judges, 2):
            pairs = first.merge(second[["image", "right"]].drop_duplicates("image"), on="image")
            estimate = agreement.error_consistency(pairs["right_x"], pairs["right_y"], *clusters_of(pairs))
            found.append((a, b, estimate, len(pairs)))
        rows += [
            dict(zip(IMAGE_SET, key, strict=True)) | {"a": a, "b": b, "judgements": count} | named("kappa", estimate)
            for a, b, estimate, count in found
            if count
        ]
    return pd.DataFrame(rows)


def confusion(answers: pd.DataFrame, classes: list[str]) -> pd.DataFrame:
    """How often each observer gave each answer to each class. Pairs that never arose have no row."""
    answers = answers.assign(
        label=pd.Categorical(answers["label"], classes),
        answer=pd.Categorical(answers["answer"].replace("", NO_ANSWER), [*classes, NO_ANSWER]),
    )
    return answers.groupby(["observer", "label", "answer"], observed=True).size().reset_index(name="count")


def others_minimal_images(judgements: pd.DataFrame) -> pd.DataFrame:
    """Answers to minimal images, but not a classifier's to its own, which are right by construction."""
    is_own = judgements["maker"].astype(str) == judgements["observer"].astype(str)
    return judgements[(judgements["method"] != ORIGINAL) & (~is_own | (judgements["method"] == PEOPLE))]


def _marked(judgements: pd.DataFrame) -> pd.DataFrame:
    return judgements.assign(right=judgements["answer"] == judgements["label"])


def _accuracy(judgements: pd.DataFrame) -> Estimate:
    return intervals.share(judgements["right"], *clusters_of(judgements))


def _judges_own_images(judgements: pd.DataFrame) -> bool:
    first = judgements.iloc[0]
    return bool(first["maker"] == first["observer"] and first["method"] != PEOPLE)
