"""Where a study stands, as plain values for the command line and the API."""

from typing import Any

from django.conf import settings

from experiments.domain.design import studies
from experiments.domain.design.readiness import assess, recruitment_notes
from experiments.domain.monitoring import watching
from experiments.domain.monitoring.exclusion_rules import apply_rules
from experiments.domain.monitoring.machine_work import is_stalled, machine_work
from experiments.domain.play import platforms, sessions
from experiments.domain.play.capacity import still_needed
from experiments.models import Study


def status_of(study: Study, site_root: str = "") -> dict[str, Any]:
    """The same keys for a draft and an opened study. `site_root` begins the links if the site has no domain."""
    root = f"https://{settings.DOMAIN}" if settings.DOMAIN else site_root
    if study.is_draft:
        studies.follow_classes(study)
        draft = assess(study)
        size = {"obstacles": draft.obstacles, "notes": draft.notes, "still_needed": draft.participants}
        wanted = study.judgements_wanted and study.judgements_wanted * draft.cells
        size |= {"judgements": 0, "judgements_wanted": wanted}
    else:
        sessions.abandon_idle_trials()
        apply_rules(study)
        covered = watching.coverage(study)
        size = {"obstacles": [], "notes": list(recruitment_notes(study)), "still_needed": still_needed(study)}
        size |= {"judgements": covered.judgements, "judgements_wanted": covered.wanted}
    return {
        "slug": study.slug,
        "name": study.name,
        "kind": study.kind,
        "status": str(study.status),
        "is_simulated": study.is_simulated,
        "opened_at": study.opened_at and study.opened_at.isoformat(),
        "closed_at": study.closed_at and study.closed_at.isoformat(),
        "protocol_sha256": study.protocol.sha256 if hasattr(study, "protocol") else None,
        "links": {group: platforms.entry_url(study, root, group) for group in study.link_groups or [""]},
        **size,
        "participants": watching.turnout(study),
        "machines": [
            {
                key: getattr(work, key)
                for key in ("name", "done", "total", "searched", "searches", "unfinished", "failed")
            }
            for work in machine_work(study)
        ],
        "is_stalled": is_stalled(study),
    }
