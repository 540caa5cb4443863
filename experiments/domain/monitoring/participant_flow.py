"""What became of everybody who arrived, and of every trial. Each is counted exactly once."""

from collections import Counter
from typing import Any

from django.db.models import Count, Q

from experiments.domain.monitoring.watching import participants
from experiments.domain.play.enrolment import TURNED_BACK
from experiments.domain.play.flags import flags_by_session
from experiments.models import Cell, Session, Study, Trial

STAGES = ("arrived", "began", "analysed")
# The stages, and between them the ways to leave.
GROUPS = {
    "arrived": "Arrived",
    "no_consent": "Did not consent",
    "screened_out": "Screened out",
    "began": "Began",
    "withdrew": "Withdrew their data",
    "by_rule": "Excluded by a rule",
    "by_hand": "Excluded by the researcher",
    "no_trials": "Ended no main trial",
    "analysed": "Analysed",
}


def participant_flow(study: Study) -> dict[str, Any]:
    counted = set(Trial.objects.counted().filter(session__study=study).values_list("session", flat=True).distinct())
    flags = flags_by_session(participants(study))
    tally: Counter[str] = Counter()
    reasons: dict[str, Counter[str]] = {"by_rule": Counter(), "by_hand": Counter()}
    screen_outs: Counter[str] = Counter()
    fields = "status", "withdrawn_at", "is_excluded", "exclusion_reason", "rule_broken", "screen_out"
    for session in participants(study).only(*fields):
        fate = _fate(session, session.pk in counted)
        tally.update(["arrived", fate] + ([] if fate in TURNED_BACK else ["began"]))
        if fate in reasons:
            tally["excluded"] += 1
            reasons[fate][session.why_excluded] += 1
        if session.screen_out:  # older sessions do not say why
            screen_outs[session.get_screen_out_display()] += 1
        if fate == "analysed":
            tally["unfinished"] += session.status == Session.Status.PLAYING
            tally["overruled"] += bool(session.rule_broken)
            tally["flagged"] += bool(flags.get(session.pk))
    counts = {name: tally[name] for name in (*GROUPS, "excluded", "unfinished", "overruled", "flagged")}
    why = {"reasons": reasons["by_hand"].most_common(), "rule_reasons": reasons["by_rule"].most_common()}
    why["screen_outs"] = screen_outs.most_common()
    return counts | why | {"has_rules": bool(study.exclusion_rules), "trials": _trials(study)}


def flow_table(flow: dict[str, Any]) -> list[dict[str, Any]]:
    if not flow["arrived"]:
        return []
    groups = {name: text for name, text in GROUPS.items() if name != "by_rule" or flow["has_rules"]}
    return [{"group": text, "participants": flow[name], "is_stage": name in STAGES} for name, text in groups.items()]


def _fate(session: Session, has_counted_trials: bool) -> str:
    if session.status in TURNED_BACK:
        return session.status
    # Made-up ids often withdraw, and must not be reported as people who took their consent back.
    if session.withdrawn_at and session.exclusion_reason != Session.Reason.NOT_SENT:
        return "withdrew"
    if session.is_excluded:
        return f"by_{session.excluded_by}"
    return "analysed" if has_counted_trials else "no_trials"


def _trials(study: Study) -> dict[str, int]:
    kept, main = Q(session__is_excluded=False), Q(cell__role=Cell.Role.MAIN)
    under_way = Q(outcome=Trial.UNDER_WAY)
    return Trial.objects.filter(session__in=participants(study)).aggregate(
        counted=Count("pk", filter=kept & main & ~under_way),
        abandoned=Count("pk", filter=kept & main & Q(outcome=Trial.Outcome.ABANDONED)),
        under_way=Count("pk", filter=kept & main & under_way),
        checks=Count("pk", filter=kept & ~main),
        excluded=Count("pk", filter=~kept),
    )
