"""What a draft would come to: its size, what stops it from opening, and what its researcher should know."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from experiments.domain.base import jobs
from experiments.domain.base.access import why_source_is_barred
from experiments.domain.design import factors
from experiments.domain.design.classifier_checks import chat_notices, classifier_problems, load_failures
from experiments.domain.design.cross_tests import Stimulus
from experiments.domain.design.default_texts import default_texts
from experiments.domain.design.language_checks import language_notes
from experiments.domain.design.layout import Draw, draw_photos, main_stimuli
from experiments.domain.monitoring.machine_work import machine_jobs
from experiments.domain.play import earlier_studies
from experiments.domain.play.capacity import people_needed
from experiments.models import Collection, Observer, Study
from laconic.core.descendants import DESCENDANTS, is_descendant
from laconic.core.entropy import ENCODER
from laconic.core.fixed_levels import FEWEST_LEVELS, offered
from laconic.core.reductions import refusal
from laconic.core.words import quoted

MAX_PHOTOS = 10_000


class Readiness(NamedTuple):
    photos: int
    cells: int
    participants: int | None  # how many fill the study, if it can be filled
    problems: list[str]  # nobody can play it
    classifier_problems: list[str]  # it can be previewed, but not opened
    notes: list[str]

    @property
    def obstacles(self) -> list[str]:
        return self.problems + self.classifier_problems


def assess(study: Study, observers: Iterable[Observer] | None = None) -> Readiness:
    """Neither the draft nor its observers need be saved."""
    if barred := why_source_is_barred(study):
        return Readiness(photos=0, cells=0, participants=None, problems=[barred], classifier_problems=[], notes=[])
    observers = list(study.observers.select_related("training") if observers is None else observers)
    draw = draw_photos(study)
    stimuli = main_stimuli(study, draw)
    per_photo = list(map(len, stimuli.values()))
    names = list(study.class_set.classes.values_list("name", flat=True))
    return Readiness(
        photos=len(per_photo),
        cells=sum(per_photo),
        participants=_participants_needed(study, draw, stimuli),
        problems=[*factors.problems(study, draw.main), *_problems(study, draw, names), *_gap_problems(study, stimuli)],
        classifier_problems=[*classifier_problems(study, observers, draw.digests), *load_failures(observers)],
        notes=[
            *chat_notices(study, observers, sum(per_photo)),
            *_class_notes(draw, names),
            *factors.notes(study, draw.main, draw.lacking_factors),
            *_cross_test_notes(study, stimuli),
            *_gap_notes(study, stimuli),
            *_other_notes(study, observers),
        ],
    )


def _participants_needed(study: Study, draw: Draw, stimuli: dict[int, list[Stimulus]]) -> int | None:
    if not study.judgements_wanted or not study.trials_per_person:
        return None
    by_item: Counter[str | int] = Counter()
    for pick in draw.main:
        by_item[pick.met_as] += len(stimuli.get(pick.id, ())) * study.judgements_wanted
    return people_needed(list(by_item.values()), study.trials_per_person)


def is_being_imported(collection: Collection) -> bool:
    return collection.imports.filter(job__status__in=jobs.UNFINISHED).exists()


def _problems(study: Study, draw: Draw, names: list[str]) -> Iterator[str]:
    if len(names) < 2:
        yield "A study needs at least two classes to choose between."
    if not study.reductions:
        yield "Choose at least one reduction."
    if not study.traits.draws_on_source:
        yield from filter(None, map(refusal, study.reductions))
    if study.traits.has_fixed_levels:
        yield from _level_problems(study)
    if study.traits.draws_on_source:
        yield from _source_problems(study)
    elif is_being_imported(study.collection):
        yield f"Photos are still being imported into “{study.collection}”. Wait for them, or stop the import."
    aside = len(draw.practice) + len(draw.catch)
    after = f" once {aside} are set aside for practice and catch trials" if aside else ""
    if not draw.main and study.traits.draws_on_source:
        yield f"The earlier study has none of the chosen images{after}. Choose others, or wait for its results."
    elif not draw.main:
        yield f"“{study.collection}” has no photos to show{after}. Add photos, or choose another collection."
    elif study.trials_per_person > (most := len({pick.met_as for pick in draw.main})):
        things, one = ("photos", "a photo") if most == len(draw.main) else ("items", "an item")
        yield (
            f"Each person is to have {study.trials_per_person} trials, but there are only {most} {things}"
            f"{after}, and nobody meets {one} twice. Lower the trials to {most}, or use more photos."
        )
    elif len(draw.main) > MAX_PHOTOS:
        yield f"A study takes at most {MAX_PHOTOS:,} photos, not {len(draw.main):,}. Lower the photos per class."


def _level_problems(study: Study) -> Iterator[str]:
    for name in (name for name in study.reductions if not refusal(name)):
        chosen = study.levels_of(name)
        if len(chosen) < FEWEST_LEVELS:
            yield f"Tick at least {FEWEST_LEVELS} levels of {name}: a curve cannot be fitted to fewer."
        elif not offered(study.reduction(name), (1, 1)).keys() >= set(chosen):
            yield f"The levels of {name} have changed since you picked yours. Pick them again."


def _source_problems(study: Study) -> Iterator[str]:
    source = study.source
    if source is None or source.opened_at is None or not source.traits.makes_minimal_images:
        yield "A cross-test draws on an earlier ladder or steered study that has been opened."
    elif source.is_simulated and not study.is_simulated:
        yield f"“{source}” was played by bots, so only a simulated cross-test can draw on it."
    elif source.encoder != ENCODER:
        yield f"“{source}” counted bytes with {source.encoder}, and this site with {ENCODER}. The two cannot be mixed."


def _class_notes(draw: Draw, names: list[str]) -> Iterator[str]:
    if not (counts := Counter(pick.label for pick in draw.main).most_common()):
        return
    shown = dict(counts)
    if empty := [name for name in names if name not in shown]:
        yield f"Empty classes: no photo shows {quoted(empty)}. People are offered every class all the same."
    (commonest, most), (rarest, fewest) = counts[0], counts[-1]
    if most != fewest:
        yield (
            f"Unequal classes: “{commonest}” has {most} photos and “{rarest}” has {fewest}. "
            f"With the photos per class at {fewest}, they are equal."
        )


def _cross_test_notes(study: Study, stimuli: dict[int, list[Stimulus]]) -> Iterator[str]:
    if not study.traits.draws_on_source or study.source is None:
        return
    shown = {image.origin for images in stimuli.values() for image in images}
    if absent := [origin for origin in study.origins if origin not in shown]:
        yield f"“{study.source}” has no images yet from {quoted(absent)}."
    searching = machine_jobs(study.source).filter(status__in=jobs.UNFINISHED)
    if study.source.status != Study.Status.CLOSED or searching.exists():
        yield f"“{study.source}” is still under way. The cross-test takes its images as they stand at opening."
    if earlier_studies.must_ask(study):
        yield (
            f"Ids cannot show who met these photos in “{study.source}”, so each person is asked before consent, and "
            "turned away if they say that they have played before. Leave them out when you recruit, too."
        )


def _count_images(stimuli: dict[int, list[Stimulus]]) -> tuple[int, int]:
    """How many of a cross-test's images have descendants, and how many have none."""
    kinds = Counter(is_descendant(each.origin) for shown in stimuli.values() for each in shown)
    families = kinds[True] // len(DESCENDANTS)
    return families, kinds[False] - families


def _gap_problems(study: Study, stimuli: dict[int, list[Stimulus]]) -> Iterator[str]:
    if study.shows_descendants and stimuli and not _count_images(stimuli)[0]:
        yield (
            "No chosen image has descendants: each is too small for five, or of a graded reduction. "
            "Choose other images, or leave out the recognition gap."
        )


def _gap_notes(study: Study, stimuli: dict[int, list[Stimulus]]) -> Iterator[str]:
    families, alone = _count_images(stimuli) if study.shows_descendants else (0, 0)
    if families and alone:
        yield (
            f"{alone:,} of the {families + alone:,} images will be shown without descendants, and be in no gap: "
            "each is too small for five, or of a graded reduction."
        )


def _other_notes(study: Study, observers: list[Observer]) -> Iterator[str]:
    if not observers:
        yield "No classifier takes part. Settings offers those that suit these classes, even after opening."
    members = Counter(wnid for wnids in study.class_set.mapping().members for wnid in set(wnids))
    if shared := [wnid for wnid, classes in members.items() if classes > 1]:
        yield f"More than one class claims {quoted(shared)}, so a network’s score for it counts for each of them."
    if not study.consent_text:
        yield "There is no consent text, so there is no consent step."
    elif study.consent_text == default_texts(study.kind, study.language)["consent_text"]:
        yield "The consent text is still the default, which names no institution, contact or ethics approval."
    yield from language_notes(study)
    yield from recruitment_notes(study)


def recruitment_notes(study: Study) -> Iterator[str]:
    """These stop nothing, since a platform gives out its codes only once it has the study's link."""
    if study.platform == Study.Platform.LINK:
        if study.bonus_per_100_points and not study.id_parameter:
            yield "A bonus is promised, but on a plain link people have no id to be paid under."
    elif not study.exit_completed:
        yield f"With no completion code or return URL, {study.get_platform_display()} cannot tell who finished."
