"""What a draft's factors need of its photos."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, product, zip_longest
from typing import Protocol, TypeVar

from experiments.domain.curation.attributes import values_in
from experiments.models import Study
from laconic.core.factors import MOST_CONDITIONS, MOST_VALUES, Factor, between_people, condition_of, in_words, values_of


class Described(Protocol):
    @property
    def attributes(self) -> dict[str, str]: ...

    @property
    def met_as(self) -> str | int: ...


P = TypeVar("P", bound=Described)


def possible_factors(study: Study) -> dict[str, list[str]]:
    """The attributes that have a few values, with those values."""
    if study.source:
        found = defaultdict(set)
        for attributes in study.source.cells.main().values_list("attributes", flat=True).distinct():
            for name, value in attributes.items():
                found[name].add(value)
        values = {name: sorted(found[name]) for name in sorted(found)}
    else:
        values = values_in(study.collection)
    return {name: own for name, own in values.items() if 2 <= len(own) <= MOST_VALUES}


def sample(study: Study, picks: list[P]) -> list[P]:
    """Of one class's shuffled photos. With factors it takes whole items, from each condition in turn."""
    factors, most = study.design_factors, study.photos_per_class
    if not (factors and most):
        return picks[:most]
    items, by_conditions = defaultdict(list), defaultdict(list)
    for pick in picks:
        items[pick.met_as].append(pick)
    for versions in items.values():
        by_conditions[frozenset(condition_of(pick.attributes, factors) for pick in versions)].append(versions)
    taken: list[P] = []
    for versions in filter(None, chain.from_iterable(zip_longest(*by_conditions.values()))):
        if not taken or len(taken) + len(versions) <= most:
            taken += versions
    return taken


def problems(study: Study, main: Sequence[Described]) -> Iterator[str]:
    if not (factors := study.design_factors):
        return
    items = _items_by_condition(main, factors)
    for factor in factors:
        values = {values_of(condition)[factor.attribute] for condition in items}
        if len(values) < 2:
            yield f"To compare “{factor.attribute}”, the photos drawn need two of its values, and have {len(values)}."
        elif len(values) > MOST_VALUES:
            yield f"“{factor.attribute}” has {len(values)} values, and a factor takes at most {MOST_VALUES}."
        elif factor.baseline not in values:
            yield f"No photo drawn has {factor.attribute} “{factor.baseline}”. Choose another value to compare with."
    if len(items) > MOST_CONDITIONS:
        yield f"The factors make {len(items)} conditions, and a study takes at most {MOST_CONDITIONS}."
    assigned: dict[str, set[str | int]] = defaultdict(set)
    for condition, own in items.items():
        assigned[between_people(condition, factors)] |= own
    smallest = min(assigned, key=lambda condition: len(assigned[condition]), default="")
    if smallest and (most := len(assigned[smallest])) < study.trials_per_person:
        yield (
            f"Each person is to have {study.trials_per_person} trials, but those assigned to {in_words(smallest)} "
            f"have only {most} to meet. Lower the trials to {most}, or use more photos."
        )


def notes(study: Study, main: Sequence[Described], left_out: int) -> Iterator[str]:
    factors = study.design_factors
    if not (items := _items_by_condition(main, factors) if factors else {}):
        return
    if left_out:
        names = " or ".join(f"“{factor.attribute}”" for factor in factors)
        yield f"Photos with no value for {names} serve only as practice and catch trials. There are {left_out}."
    values = {each.attribute: sorted({values_of(condition)[each.attribute] for condition in items}) for each in factors}
    crossed = (condition_of(dict(zip(values, each, strict=True)), factors) for each in product(*values.values()))
    if missing := next((condition for condition in crossed if condition not in items), None):
        yield f"No photo has {in_words(missing)}, so the effect of one factor can pass for another’s."
    rarest = min(items, key=lambda condition: len(items[condition]))
    beside = sum(between_people(condition, factors) == between_people(rarest, factors) for condition in items)
    if beside > 1 and len(items[rarest]) < (share := study.trials_per_person // beside):
        yield (
            f"Unequal conditions: each person should have {share} trials with {in_words(rarest)}, but there are "
            f"photos for only {len(items[rarest])}."
        )


def _items_by_condition(main: Sequence[Described], factors: Sequence[Factor]) -> dict[str, set[str | int]]:
    items = defaultdict(set)
    for pick in main:
        items[condition_of(pick.attributes, factors)].add(pick.met_as)
    return items
