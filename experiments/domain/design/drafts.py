"""A new draft, with defaults that are fitted to its photos so that it can be opened as it is."""

from math import ceil

from django.db import transaction

from classifiers.catalogue import DEFAULT_NETWORKS
from experiments.domain.design.classifier_checks import classifier_problems
from experiments.domain.design.cross_tests import origins_of
from experiments.domain.design.default_texts import default_texts
from experiments.domain.design.layout import draw_photos
from experiments.domain.design.studies import follow_classes, free_slug, observers_passed_on, set_observers
from experiments.domain.play.flags import flags_for
from experiments.models import Observer, Study
from experiments.models.studies import CONFIDENT_SUFFIX

# Each takes about 300 participants, since a cross-test has some twenty images of a photo where the others have four.
PHOTOS, CROSS_TEST_PHOTOS = 300, 60
# With 32 levels of each photo, these take about 200.
FIXED_LEVEL_PHOTOS, FIXED_LEVEL_JUDGEMENTS = 120, 2
# What a cross-test keeps of its source, so that an image is judged as it was first seen, by people from the same pool.
INHERITED: tuple[str, ...] = ("reductions", "display_size", "may_shrink", "platform", "id_parameter", "is_simulated")
INHERITED += ("real_size", "real_size_unit", "requires_signed_links", "link_groups")
INHERITED += ("language", "machines_see_square", "prompt_template", "class_prompts", "chat_question")


@transaction.atomic
def create_draft(study: Study, language: str | None = None) -> Study:
    """Completes and saves a study that has a name, a kind, an owner, and a collection or (a cross-test) a source."""
    if source := study.source:
        study.collection = source.collection
        study.origins = [origin for origin in origins_of(source) if not origin.endswith(CONFIDENT_SUFFIX)]
        for field in INHERITED:
            setattr(study, field, getattr(source, field))
        study.exclusion_rules = {
            flag: limits for flag, limits in source.exclusion_rules.items() if flag in flags_for(study)
        }
        observers = observers_passed_on(source, study.owner)
    else:
        observers = [Observer(name=name) for name in DEFAULT_NETWORKS]
    study.language = language or study.language
    follow_classes(study)
    photos = CROSS_TEST_PHOTOS if source else PHOTOS
    if study.traits.has_fixed_levels:
        photos, study.judgements_wanted = FIXED_LEVEL_PHOTOS, FIXED_LEVEL_JUDGEMENTS
        study.fixed_levels = {name: study.levels_of(name) for name in study.reductions}
    study.photos_per_class = ceil(photos / max(1, study.class_set.classes.count()))
    study.slug = free_slug(study.name)
    for field, text in default_texts(study.kind, study.language).items():
        setattr(study, field, text)
    study.trials_per_person = usual_trials(study)
    study.save()
    set_observers(study, [observer for observer in observers if not any(classifier_problems(study, [observer], set()))])
    return study


def usual_trials(study: Study) -> int:
    """The default number for each person, or as many as its photos allow."""
    usual = Study().trials_per_person
    return min(usual, len({pick.met_as for pick in draw_photos(study).main}) or usual)
