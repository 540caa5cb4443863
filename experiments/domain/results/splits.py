"""The ways in which a study's results can be split: by each factor, and by each kind of group."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from experiments.domain.curation.attributes import in_natural_order
from experiments.models import Study, Trial
from laconic.analysis.contrasts.answer import in_words
from laconic.analysis.contrasts.terms import Split
from laconic.core.factors import values_of

LINK_GROUP = "group"


class Worded(NamedTuple):
    """The contrasts of one reduction, or of one set of a cross-test's images."""

    images: str
    paragraphs: list[str]


def splits_of(study: Study) -> Iterator[Split]:
    if study.factors:
        conditions = dict(study.cells.main().values_list("photo", "condition").distinct())
        for factor in study.design_factors:
            value_of = {photo: values_of(condition)[factor.attribute] for photo, condition in conditions.items()}
            others = in_natural_order(set(value_of.values()) - {factor.baseline})
            yield Split(factor.attribute, [factor.baseline, *others], "photo", value_of)
    if study.link_groups:
        yield Split(LINK_GROUP, study.link_groups, "person", dict(study.sessions.values_list("pk", "group")))
    if study.group_question and study.question_groups:
        title = study.questions[study.group_question - 1]["text"]
        yield Split(title, study.question_groups, "person", answer_groups(study))


def answer_groups(study: Study) -> dict[int, str]:
    """By session. Somebody who left the question blank is in no group."""
    if not (study.group_question and (groups := study.question_groups)):
        return {}
    given = study.sessions.order_by("pk").values_list("pk", "answers")
    place = slice(study.group_question - 1, study.group_question)
    return {pk: answer for pk, answers in given for answer in answers[place] if answer in groups}


def item_numbers(study: Study) -> dict[int, int]:
    """By photo. A photo without an item is an item of its own."""
    numbers: dict[str | int, int] = {}
    photos = study.cells.main().values_list("photo", "item").distinct().order_by("photo")
    return {photo: numbers.setdefault(item or photo, len(numbers)) for photo, item in photos}


def split_facts(study: Study, splits: list[Split]) -> list[dict[str, Any]]:
    """What the results page and the Methods text say of each split."""
    counted = Trial.objects.counted().filter(session__study=study)
    analysed = list(counted.values_list("session", "session__condition").distinct()) if splits else []
    between = {factor.attribute for factor in study.design_factors if factor.is_between}
    found = []
    for number, split in enumerate(splits, 1):
        if split.by == "person":
            kind = "link" if split.values is study.link_groups else "question"
            people = [split.value_of.get(pk) for pk, _ in analysed]
        else:
            kind = "between" if split.title in between else "within"
            people = [values_of(condition).get(split.title) for _, condition in analysed]
        sizes = [[value, people.count(value)] for value in split.values]
        facts = {"number": number, "title": split.title, "kind": kind, "by": split.by, "baseline": split.values[0]}
        found.append(facts | {"sizes": sizes, "in_none": len(people) - sum(map(people.count, split.values))})
    return found


def worded(study: Study, names: dict[str, str], split: dict[str, Any], rows: list[dict[str, Any]]) -> list[Worded]:
    """From one of `split_facts` and its table of contrasts."""
    who = "simulated bots" if study.is_simulated else "people"
    found = (
        Worded(images, in_words(list(own), split["by"] == "photo", names, who))
        for images, own in groupby(rows, itemgetter("images"))
    )
    return [each for each in found if each.paragraphs]
