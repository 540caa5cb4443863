"""Removing a member of a study, and with them what they had through it.

A member may copy a study, which gives them its private collections, and may share that copy with others in turn."""

from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from experiments.domain.base.access import passes_on, studies_using
from experiments.domain.curation.collections import empty_collection_for
from experiments.domain.design.studies import discard_layout, follow_classes, set_observers
from experiments.models import Challenge, Collection, Observer, Publication, Study


@transaction.atomic
def remove_member(study: Study, user: Any) -> None:
    """Their drafts lose the private photos. What they have opened keeps its data, but is no longer public."""
    study.members.remove(user)
    for draft in study.cross_tests.filter(owner=user, status=Study.Status.DRAFT).select_for_update(no_key=True):
        discard_layout(draft)
    # All of the owner's, since the study may have had others when it was copied.
    lent = Q(owner=study.owner_id) | Q(pk=study.collection_id) | Q(pk__in=study.observers.values("training"))
    lost = []
    for collection in Collection.objects.filter(lent).exclude(owner=None):
        using = studies_using(collection)
        losers = _losers(using, user.pk, keepers={study.owner_id, collection.owner_id})
        lost += [(pk, collection) for pk in using.filter(owner__in=losers).values_list("pk", flat=True)]
    for pk, collection in lost:  # only now, as a study that is cut off drops out of the search
        _take_away(Study.objects.select_for_update(no_key=True).get(pk=pk), collection)
    for copy in Study.objects.filter(is_cut_off=True, collection__in=Collection.objects.filter(lent)):
        if not passes_on(copy, copy.collection, copy.owner):
            for model in Publication, Challenge:
                model.objects.filter(study=copy).update(is_public=False)


def _losers(using: QuerySet[Study], removed: int, keepers: set[int | None]) -> set[int]:
    """The ids of those who had a collection only through the removed member, who is usually one of them."""
    shares = set(using.exclude(members=None).values_list("owner", "members"))
    keepers = keepers | set(using.filter(owner__is_superuser=True).values_list("owner", flat=True))
    downstream = _reached(shares, {removed}, stop_at=keepers) - keepers
    others = {owner for owner, _ in shares} - downstream
    return downstream - _reached(shares, others, stop_at=set())


def _reached(shares: set[tuple[Any, Any]], start: set[Any], stop_at: set[Any]) -> set[Any]:
    """These users, the members of their studies, the members of those people's studies, and so on."""
    reached = set(start)
    while more := {member for owner, member in shares if owner in reached and owner not in stop_at} - reached:
        reached |= more
    return reached


def _take_away(study: Study, collection: Collection) -> None:
    if not study.is_draft:
        study.observers.filter(training=collection, weights_hash="").update(training=None)  # not fitted yet
        Study.objects.filter(pk=study.pk).update(is_cut_off=True)
        return
    if study.collection == collection and not study.source:
        discard_layout(study)
        study.collection = empty_collection_for(study)
        follow_classes(study)
        study.save(update_fields=["collection", "class_set"])
    observers = study.observers.all()
    set_observers(study, [Observer(name=each.name) if each.training == collection else each for each in observers])
