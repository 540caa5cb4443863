"""Whether a cross-test's participant has met its photos before: in its source, or in another cross-test of that."""

from django.db.models import Q, QuerySet

from experiments.models import Session, Study

# These give a person the same id in every study. SONA's survey code belongs to one sign-up.
LASTING_IDS = (Study.Platform.PROLIFIC, Study.Platform.CONNECT)


def sessions_of(study: Study, platform_id: str) -> QuerySet[Session]:
    if not (study.source_id and platform_id) or study.platform == Study.Platform.SONA:
        return Session.objects.none()
    related = _related(study).exclude(platform=Study.Platform.SONA)
    return Session.objects.filter(study__in=related, platform_id__iexact=platform_id)


def session_ids(study: Study, platform_id: str) -> list[int]:
    return list(sessions_of(study, platform_id).values_list("pk", flat=True)) if study.source_id else []


def must_ask(study: Study) -> bool:
    """Whether ids cannot tell who has met the photos, so that each person is asked at the door."""
    if not study.source_id:
        return False
    recruited_elsewhere = _related(study).exclude(status=Study.Status.DRAFT).exclude(platform=study.platform)
    return study.platform not in LASTING_IDS or recruited_elsewhere.exists()


def _related(study: Study) -> QuerySet[Study]:
    return Study.objects.filter(Q(pk=study.source_id) | Q(source=study.source_id)).exclude(pk=study.pk)
