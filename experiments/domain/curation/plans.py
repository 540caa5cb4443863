"""What an import would do with a data set: the class of each photo, and what is left out. Nothing is stored here."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from classifiers.labelling import Labeller, guessed_members, mapping_from_labels, wnid_of_index
from classifiers.mapping import ClassMapping
from classifiers.mapping_table import MAX_CLASSES, describe, plain
from experiments.domain.curation.classes import checked, entries_from
from experiments.models import Import, ImportLine
from laconic.core.errors import LaconicError
from laconic.files.datasets import Choices, File, Found, Listing, Skipped, read_data_set
from laconic.files.datasets.choices import some
from laconic.files.datasets.found import NO_VALUE

Outcome = ImportLine.Outcome


@dataclass
class Plan:
    listing: Listing
    choices: Choices
    classes_before: ClassMapping  # without names if the labels are to make the classes
    mapping: ClassMapping  # as the import will leave them
    obstacle: str = ""  # why it cannot be followed
    by_class: dict[str, list[Found]] = field(default_factory=lambda: defaultdict(list))
    # These two are by the label as the data set writes it.
    mapped: dict[str, list[Found]] = field(default_factory=lambda: defaultdict(list))
    unknown: dict[str, list[Found]] = field(default_factory=lambda: defaultdict(list))
    unlabelled: list[Skipped] = field(default_factory=list)
    guesses: dict[str, tuple[str, ...]] = field(default_factory=dict)  # ImageNet members by class, accepted or not

    @property
    def changes_classes(self) -> bool:
        return self.mapping != self.classes_before

    def left_out(self) -> Iterator[tuple[str, Skipped]]:
        for skipped in self.unlabelled:
            yield Outcome.UNLABELLED, skipped
        for skipped in self.listing.skipped:
            yield Outcome.UNREADABLE if skipped.is_unreadable else Outcome.PASSED_OVER, skipped


def choices_of(photo_import: Import) -> Choices:
    return Choices(label=photo_import.label, **photo_import.choices)


def read_for(files: Sequence[File], choices: Choices, classes: ClassMapping) -> Listing:
    """Known classes tell which column or folder holds the labels."""
    labeller, chosen = Labeller(classes), set(map(plain, choices.classes_for))

    def is_class(name: str) -> bool:
        return labeller.is_class(name) or (bool(chosen) and plain(name) in chosen)

    return read_data_set(files, choices, is_class if classes.names else None)


def make_plan(listing: Listing, choices: Choices, classes: ClassMapping, may_add_members: bool = False) -> Plan:
    """Sets the label of each of the listing's photos to its class. New classes may always be given members."""
    plan = Plan(listing, choices, classes, classes)
    if not listing.photos:
        raise LaconicError("Found no photos." + "".join(f"\n{s.name}: {s.reason}" for s in listing.skipped[:5]))
    for photo in listing.photos:
        photo.label = photo.label or choices.label
    labeller = Labeller(classes)
    written = [labeller.label_of(photo) for photo in listing.photos]
    _ask_about_numbers(plan, set(written), labeller)
    if listing.reading.questions:
        plan.obstacle = " ".join(question.text for question in listing.reading.questions)
        return plan
    _translate(plan, written)
    if not classes.names:
        plan.mapping = mapping_from_labels(listing.photos)
        try:
            checked(entries_from(plan.mapping))
        except LaconicError as error:
            plan.obstacle = f"The labels ({some(plan.mapping.names) or 'none'}) do not make a class set. {error}"
            return plan
    _sort_into_classes(plan, written)
    if may_add_members or not classes.names:
        _add_members(plan)
    if not plan.by_class:
        plan.obstacle = f"No photo has one of the classes ({some(plan.mapping.names)})."
    return plan


def _ask_about_numbers(plan: Plan, labels: set[str], labeller: Labeller) -> None:
    reading, numbers = plan.listing.reading, sorted(label for label in labels if wnid_of_index(label))
    if plan.listing.is_idx or not numbers:
        return
    as_indices = some((f"{number} is {describe(wnid_of_index(number))}" for number in numbers), 3)
    answers = {"yes": f"indices from 0 to 999: {as_indices}", "no": "other numbers, or the classes' own names"}
    reading.offer("imagenet_indices", answers)
    chosen = set(map(plain, plan.choices.classes_for))
    if plan.choices.imagenet_indices is not None or reading.questions or not chosen.isdisjoint(map(plain, numbers)):
        return
    if plan.classes_before.names:
        is_doubtful = not any(map(labeller.is_class, labels))
    else:  # no set has so many classes of its own
        is_doubtful = max(int(number.replace(",", ".").partition(".")[0]) for number in numbers) > MAX_CLASSES
    if is_doubtful and 2 * len(numbers) >= len(labels):
        reading.ask("imagenet_indices", "The labels are numbers. Are they the indices of ImageNet's classes?", answers)


def _translate(plan: Plan, written: list[str]) -> None:
    """Puts the chosen class, or an index's wnid, in place of a label."""
    chosen = {plain(label): to for label, to in plan.choices.classes_for.items()}
    new: dict[str, str] = {}
    for label in set(written):
        if plain(label) in chosen:
            new[label] = chosen[plain(label)]
        elif plan.choices.imagenet_indices and (wnid := wnid_of_index(label)):
            new[label] = wnid
    for photo, label in zip(plan.listing.photos, written, strict=True):
        if label in new:
            photo.label, photo.class_folder = new[label], ""
            photo.problem = photo.problem or ("" if photo.label else f"you chose to leave out “{label}”")


def _sort_into_classes(plan: Plan, written: list[str]) -> None:
    labeller = Labeller(plan.mapping)
    names = set(map(plain, plan.mapping.names))
    is_own_name = {label: plain(label) in names for label in set(written)}
    chosen = set(map(plain, plan.choices.classes_for))
    for photo, label in zip(plan.listing.photos, written, strict=True):
        try:
            photo.label = labeller.class_of(photo)
        except LaconicError as error:
            plan.unlabelled.append(Skipped(photo.name, str(error)))
            if not NO_VALUE.fullmatch(label) and (not labeller.is_class(label) or plain(label) in chosen):
                plan.unknown[label].append(photo)
        else:
            plan.by_class[photo.label].append(photo)
            if not is_own_name[label] or (chosen and plain(label) in chosen):
                plan.mapped[label].append(photo)


def _add_members(plan: Plan) -> None:
    names, members = plan.mapping.names, plan.mapping.members
    plan.guesses = guessed_members(plan.mapping)
    accepted = set(map(plain, plan.choices.accepted_members))
    if strangers := accepted - set(map(plain, names)):
        raise LaconicError(f"There is no class “{min(strangers)}” to accept members for, only {some(names, 20)}.")
    with_guesses = (
        own or (plan.guesses.get(name, ()) if plain(name) in accepted else ())
        for name, own in zip(names, members, strict=True)
    )
    plan.mapping = ClassMapping(names, tuple(with_guesses))
