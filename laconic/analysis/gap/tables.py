"""Each observer's recognition gap, on each set of images."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from laconic.analysis import intervals
from laconic.analysis.intervals import UNDEFINED, Estimate, Floats, Spread, named
from laconic.analysis.terms import GAP, GAP_BY_IMAGE, GAP_BY_REDUCTION, ORIGINAL, PEOPLE

# In place of an origin, for the minimal images of every maker together.
POOLED, POOLED_TITLE = "all", "All minimal images"
FAMILY = ["photo", "reduction", "origin"]  # an image with its descendants


def tables(answers: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """`answers` has a row for each answer to an image or a descendant, but none of a machine's to its own images.

    Its columns are those of FAMILY, title (the origin in words), label, descendant (empty for the image), observer,
    person (NaN for a machine) and right. Origins, reductions and observers are categorical, in the order wanted."""
    answers = weighted(answers)
    overall, by_reduction = [], []
    for names, images in _image_sets(answers):
        overall += [names | row for row in gaps(images)]
        if len(parts := images.groupby("reduction", observed=True)) > 1:
            by_reduction += [names | {"reduction": name} | row for name, part in parts for row in gaps(part)]
    found = {GAP: pd.DataFrame(overall), GAP_BY_REDUCTION: pd.DataFrame(by_reduction), GAP_BY_IMAGE: _by_image(answers)}
    return {name: table for name, table in found.items() if len(table)}


def weighted(answers: pd.DataFrame) -> pd.DataFrame:
    """Weights with which every image counts once and so do its descendants together, however often each was judged.

    An image counts for an observer who has judged it and at least one descendant. Otherwise, early in a study,
    easy photos could stand on one side of the gap and hard ones on the other."""
    answers = answers.assign(is_image=answers["descendant"] == "")
    family = ["observer", *FAMILY]
    answers = answers[answers.groupby(family, observed=True)["is_image"].transform("nunique") == 2]
    judgements = answers.groupby([*family, "descendant"], observed=True)["right"].transform("size")
    siblings = answers.groupby([*family, "is_image"], observed=True)["descendant"].transform("nunique")
    return answers.assign(weight=1 / (judgements * siblings))


def gaps(answers: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """A row for each observer of some weighted answers."""
    people = answers[answers["person"].notna()]
    for observer, own in answers.groupby("observer", observed=True):
        counts = {"images": len(own.drop_duplicates(FAMILY)), "photos": own["photo"].nunique(), "judgements": len(own)}
        is_machine = bool(own["person"].isna().all())
        excess = _peoples_excess(people, own) if is_machine else UNDEFINED
        yield (
            {"observer": observer, "is_machine": is_machine} | counts | _shares(own) | named("people_less_own", excess)
        )


def _image_sets(answers: pd.DataFrame) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    """People's images come first, as they are what Ullman and colleagues tested."""
    sets = [
        ({"origin": origin, "title": own["title"].iloc[0]}, own)
        for origin, own in answers.groupby("origin", observed=True)
    ]
    minimal = answers[answers["origin"] != ORIGINAL]
    if minimal["origin"].nunique() > 1:
        sets.append(({"origin": POOLED, "title": POOLED_TITLE}, minimal))
    places = {PEOPLE: 0, POOLED: 1, ORIGINAL: 3}
    yield from sorted(sets, key=lambda pair: places.get(pair[0]["origin"], 2))


def _shares(own: pd.DataFrame) -> dict[str, Any]:
    spread, of_images = _resample(own, own["right"]), int(own["is_image"].sum())
    image = spread.part(slice(0, 1))._replace(trials=of_images)
    descendants = spread.part(slice(1, 2))._replace(trials=len(own) - of_images)
    gap = spread.part(slice(2, 3))
    return (
        named("image_share", _estimate(image, intervals.share_limits(image)))
        | named("descendants_share", _estimate(descendants, intervals.share_limits(descendants)))
        | named("gap", _estimate(gap, intervals.difference_limits(image, descendants, gap)))
    )


def _peoples_excess(people: pd.DataFrame, machine: pd.DataFrame) -> Estimate:
    """People's gap less the machine's, on exactly the pictures that people judged and the machine has too."""
    picture = [*FAMILY, "descendant"]
    pairs = people.merge(machine[[*picture, "right"]], on=picture, suffixes=("", "_by_machine"))
    if pairs.empty:
        return UNDEFINED
    gap = _resample(pairs, pairs["right"].astype(float) - pairs["right_by_machine"]).part(slice(2, 3))
    return _estimate(gap, intervals.symmetric_limits(gap))


def _resample(answers: pd.DataFrame, values: pd.Series) -> Spread:
    """The mean value on images, that on descendants, and the first less the second."""
    sides = np.column_stack([answers["is_image"], ~answers["is_image"]]) * answers[["weight"]].to_numpy()

    def means(sums: Floats) -> Floats:
        both = sums[..., :2] / sums[..., 2:]
        return np.concatenate([both, both[..., :1] - both[..., 1:]], axis=-1)

    features = np.hstack([sides * values.to_numpy(dtype=float)[:, None], sides])
    return intervals.resample(features, means, *intervals.clusters_of(answers))


def _estimate(spread: Spread, limits: tuple[Floats, Floats]) -> Estimate:
    return Estimate(spread.value.item(), limits[0].item(), limits[1].item())


def _by_image(answers: pd.DataFrame) -> pd.DataFrame:
    share = answers["weight"] * answers["right"]
    parts = answers.assign(
        judgements=1, image_share=share * answers["is_image"], descendants_share=share * ~answers["is_image"]
    )
    families = parts.groupby([*FAMILY, "label", "observer"], observed=True)
    table = families[["judgements", "image_share", "descendants_share"]].sum().reset_index()
    return table.assign(gap=table["image_share"] - table["descendants_share"]).round(12)
