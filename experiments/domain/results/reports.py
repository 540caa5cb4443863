"""Keeps a study's computed results, and knows whether the data has moved on since."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from importlib.metadata import version
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Count, Max, Q, QuerySet
from django.template.loader import render_to_string

from experiments.domain.base import jobs
from experiments.domain.monitoring.exclusion_rules import apply_rules
from experiments.domain.play.flags import rules_in_words
from experiments.domain.play.sessions import abandon_idle_trials
from experiments.domain.results.example_ladders import with_images
from experiments.domain.results.language_facts import language_in_words
from experiments.domain.results.splits import answer_groups
from experiments.models import CrossVerdict, Job, LadderScores, MachineResult, Report, ReportFile, Session, Study, Trial
from laconic.analysis import answer, terms
from laconic.analysis.gap import answer as gap_answer
from laconic.analysis.levels import answer as level_answer
from laconic.analysis.terms import BOTS, BY_REDUCTION, GAP, HUMANS, LADDERS, MEASURED, in_measure, split_name
from laconic.core.reductions import Graded, Reduction
from laconic.core.words import listed
from laconic.files.spreadsheet import csv_bytes

Table = list[dict[str, Any]]


class State(NamedTuple):
    report: Report | None
    is_current: bool
    job: Job | None  # the one that brings it up to date, or that failed to
    awaits_verdicts: bool = False  # its cross-classification is still being filled in


def participants_name(study: Study) -> str:
    return BOTS if study.is_simulated else HUMANS


def cross_tests(study: Study) -> QuerySet[Study]:
    """Those that fill the participants' column of this study's matrix. Bots never stand in for people.

    A removed member's does not count, or they could still change this study's results."""
    team = Q(owner=study.owner_id) | Q(owner__in=study.members.all()) | Q(owner__is_superuser=True) | Q(owner=None)
    return study.cross_tests.filter(team, is_simulated=study.is_simulated, opened_at__isnull=False).order_by("pk")


def basis_of(study: Study) -> str:
    """A digest that changes whenever the results would, but for verdicts.

    An ended trial and a machine's result are never edited, so it is enough to count them."""
    # A cross-test's results name its source's images, and mark the provisional ones.
    studies = [study, *cross_tests(study), *([study.source] if study.source else [])]
    sessions = Session.objects.filter(study__in=studies, is_preview=False)
    fates = "pk", "status", "is_excluded", "exclusion_reason", "rule_broken", "withdrawn_at"
    growth = Count("pk"), Max("pk")
    parts = [
        version("laconic-images"),
        list(sessions.order_by("pk").values_list(*fates)),
        Trial.objects.filter(session__in=sessions).exclude(outcome=Trial.UNDER_WAY).aggregate(*growth),
        LadderScores.objects.filter(observer__study=study).aggregate(*growth),
        MachineResult.objects.filter(observer__study__in=studies).aggregate(*growth),
        study.cells.count(),
        (study.group_question, answer_groups(study)),
        list(study.observers.values_list("name", "weights_hash")),
    ]
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def verdict_count(study: Study) -> int:
    return CrossVerdict.objects.filter(observer__study=study).count()


def state_of(study: Study) -> State:
    """The latest results. If they are behind the data, a worker is asked for new ones."""
    abandon_idle_trials()
    apply_rules(study)
    # The job is read first: one that ends between the two reads then leaves its report to be seen.
    job = _last_job(study)
    report, basis = Report.objects.filter(study=study).first(), basis_of(study)
    if report and report.basis == basis:
        return State(report, True, None, awaits_verdicts=_take_in_verdicts(study, report, job))
    return State(report, False, _ask_for_results(study, basis, job))


def follow_verdicts(study: Study) -> None:
    """Computing the results asks classifiers for verdicts. Once those are in, they join the same results."""
    report = Report.objects.filter(study=study).first()
    if report and report.basis == basis_of(study):
        _take_in_verdicts(study, report, _last_job(study))


def _take_in_verdicts(study: Study, report: Report, last_job: Job | None) -> bool:
    """Whether the report has yet to gain some."""
    if study.jobs.filter(kind=Job.Kind.CROSS, status__in=jobs.UNFINISHED).exists():
        return True
    if is_behind := report.facts["verdicts"] != verdict_count(study):
        _ask_for_results(study, report.basis, last_job)
    return bool(is_behind)


def _last_job(study: Study) -> Job | None:
    return study.jobs.filter(kind=Job.Kind.RESULTS).order_by("pk").last()


def _ask_for_results(study: Study, basis: str, last_job: Job | None) -> Job:
    if last_job and last_job.status in jobs.UNFINISHED:
        return last_job
    if last_job and last_job.status != Job.Status.DONE and last_job.payload["basis"] == basis:
        return last_job  # it would only fail again
    study.jobs.filter(kind=Job.Kind.RESULTS).exclude(status__in=jobs.UNFINISHED).delete()
    job = Job(kind=Job.Kind.RESULTS, study=study, payload={"basis": basis}, priority=Job.Priority.AWAITED)
    return jobs.enqueue([job])[0]


def tables(report: Report, names: Iterable[str]) -> dict[str, Table]:
    """Those of the named tables that the report has. What is undefined is None."""
    files = report.files.filter(name__in=[f"{name}.json" for name in names]).values_list("name", "content")
    return {
        name.removesuffix(".json"): json.loads(bytes(text), parse_constant=lambda c: None if c == "NaN" else float(c))
        for name, text in files
    }


def marked_table(study: Study, report: Report, name: str) -> Table:
    """Each row says whose data it is and what counted its bytes, so that it still does when tables are joined."""
    rows = tables(report, [table_behind(name)])[table_behind(name)]
    marks = {"study": study.slug, "kind": study.kind, "simulated": report.facts["simulated"], "encoder": study.encoder}
    return [row | marks for row in rows]


def table_csv(study: Study, report: Report, name: str) -> bytes:
    rows = marked_table(study, report, name)
    return csv_bytes(list(rows[0]), (row.values() for row in rows))


def answers(study: Study, report: Report, measure: str = "") -> dict[str, list[str]]:
    """For each reduction, who needs less, in sentences."""
    table, in_words = (
        ("thresholds", level_answer.in_words) if study.traits.has_fixed_levels else ("comparison", answer.in_words)
    )
    name = table + in_measure(measure)
    rows = tables(report, [name]).get(name, [])
    who = "simulated bots" if study.is_simulated else "people"
    by_reduction = groupby(rows, itemgetter("reduction"))
    return {reduction: in_words(list(own), report.facts["names"], who) for reduction, own in by_reduction}


def gap_answers(study: Study, report: Report) -> dict[str, list[str]]:
    """For each set of a cross-test's images, the recognition gap, in sentences."""
    who = "simulated bots" if study.is_simulated else "people"
    by_title = groupby(tables(report, [GAP]).get(GAP, []), itemgetter("title"))
    return {title: gap_answer.in_words(list(own), report.facts["names"], who) for title, own in by_title}


def methods(study: Study, report: Report, measure: str = "") -> str:
    context = {"study": study, "facts": report.facts, "terms": terms, "cross_tests": list(cross_tests(study))}
    reductions = [study.reduction(name) for name in study.reductions]
    context["graded"] = [reduction for reduction in reductions if isinstance(reduction, Graded)]
    context["rules"] = rules_in_words(study)
    context["language"] = language_in_words(study)
    context["measures"] = _measures_in_words(reductions, measure)
    context["new_paragraph"] = mark = "\0"  # not a blank line, since the template's conditions leave those behind
    paragraphs = (" ".join(each.split()) for each in render_to_string("results/methods.txt", context).split(mark))
    return "\n\n".join(filter(None, paragraphs))


def _measures_in_words(reductions: list[Reduction], preferred: str) -> str:
    """Such as “bytes for crop and colour; share of the photo for noise”."""
    by_unit = defaultdict(list)
    for reduction in reductions:
        by_unit[reduction.unit_of(reduction.measure(preferred))].append(reduction.name)
    if len(by_unit) == 1:
        return "".join(by_unit)
    return "; ".join(f"{unit} for {listed(names)}" for unit, names in by_unit.items())


def variant(facts: dict[str, Any], name: str, suffix: str, measure: str) -> str:
    """A table's or figure's name in this measure, with the suffix that leaves blank-like results out if it had any."""
    table = table_behind(name)
    return name + (in_measure(measure) if table in MEASURED else "") + (suffix if table in facts["twins"] else "")


def table_behind(name: str) -> str:
    whole = (table + split_name(name)[1] for table, start in BY_REDUCTION.items() if name.startswith(start))
    return next(whole, name)


def draw(name: str, table: bytes, facts: dict[str, Any], format: str = "svg", narrow: bool = False) -> bytes:
    from laconic.analysis import figures  # matplotlib takes a second to import

    return figures.draw(**drawing_arguments(name, table, facts), formats=[format], narrow=narrow)[format]


def drawing_arguments(name: str, table: bytes, facts: dict[str, Any]) -> dict[str, Any]:
    """All that it takes to draw a figure, without the site."""
    names = {observer: facts["names"][observer] for observer in facts["observers"]}  # Postgres reorders JSON keys
    rows = with_images(json.loads(table)) if name == LADDERS else json.loads(table)
    return {"name": name, "rows": rows, "observers": names, "notes": facts["figure_notes"]}


def figure_file(report: Report, name: str, format: str, narrow: bool) -> bytes:
    """The worker draws what the page first shows. The rest are drawn when first asked for, and kept."""
    file_name = f"{name}{'.narrow' if narrow else ''}.{format}"
    stored = report.files.filter(name__in=[file_name, f"{table_behind(name)}.json"]).values_list("name", "content")
    files = {stored_name: bytes(content) for stored_name, content in stored}
    if file_name not in files:
        files[file_name] = draw(name, files[f"{table_behind(name)}.json"], report.facts, format, narrow)
        with transaction.atomic():
            # Locked, since a worker may be replacing the report.
            if Report.objects.select_for_update().filter(pk=report.pk).first():
                file = ReportFile(report=report, name=file_name, content=files[file_name])
                ReportFile.objects.bulk_create([file], ignore_conflicts=True)
    return files[file_name]
