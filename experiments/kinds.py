"""The kinds of study. Other code asks a kind what it does, and never compares its name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class StudyKind:
    name: str  # as the database and exports hold it
    title: str
    description: str
    # A trial starts at the void and is enhanced. Otherwise it shows one frame.
    has_ladders: bool = True
    # The person chooses what each enhancement adds.
    is_steered: bool = False
    # Its images come from an earlier study, not from a collection.
    draws_on_source: bool = False
    # Right guesses and searches give minimal images, for a gallery, a challenge or a cross-test.
    makes_minimal_images: bool = True
    # A trial shows one of the levels that the researcher picked, perhaps briefly, and results are thresholds.
    has_fixed_levels: bool = False
    # Otherwise the person must name a class.
    allows_giving_up: bool = True

    @property
    def why_no_minimal_images(self) -> str:
        where = "Use the study that it draws on." if self.draws_on_source else "A ladder or steered study does."
        return f"A {self.title.lower()}{'' if self.draws_on_source else ' study'} makes no minimal images. {where}"


LADDER = StudyKind("ladder", "Ladder", "one Enhance button, and the same frames for everyone")
STEERED = StudyKind(
    "steered", "Steered", "each person picks what to enhance: a side, sharpness or colour", is_steered=True
)
CROSS_TEST = StudyKind(
    "cross_test",
    "Cross-test",
    "each person names finished minimal images from an earlier study",
    has_ladders=False,
    draws_on_source=True,
    makes_minimal_images=False,
)
FIXED_LEVELS = StudyKind(
    "fixed",
    "Fixed-level",
    "one frame and a forced choice, at levels that you pick, for psychometric curves",
    has_ladders=False,
    makes_minimal_images=False,
    has_fixed_levels=True,
    allows_giving_up=False,
)
KINDS = {kind.name: kind for kind in (LADDER, STEERED, FIXED_LEVELS, CROSS_TEST)}


def kind_choices() -> list[tuple[str, str]]:
    return [(kind.name, kind.title) for kind in KINDS.values()]
