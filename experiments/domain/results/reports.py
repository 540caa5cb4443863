"""Keeps a study's computed results, and knows whether the data has moved on since."""

import hashlib
import json
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Count, Max, QuerySet

from experiments.domain.base import jobs
from experiments.domain.play.sessions import abandon_idle_trials
from experiments.models import CrossVerdict, Job, MachineResult, Report, ReportFile, Session, Study, Trial
from laconic.analysis.terms import BOTS, FIGURES, HUMANS, WITHOUT_BLANK_LIKE
from laconic.files.spreadsheet import csv_bytes

Table = list[dict[str, Any]]


class State(NamedTuple):
    report: Report | None
    is_current: bool
    job: Job | None  # the one that brings it up to date, or that failed to


def participants_name(study: Study) -> str:
    return BOTS if study.is_simulated else HUMANS


def cross_tests(study: Study) -> QuerySet[Study]:
    """Those that fill the participants' column of this study's matrix. Bots never stand in for people."""
    return study.cross_tests.filter(is_simulated=study.is_simulated, opened_at__isnull=False).order_by("pk")


def basis_of(study: Study) -> str:
    """A digest that changes whenever the results would. An ended trial and a machine's result are never edited."""
    sessions = Session.objects.filter(study__in=[study, *cross_tests(study)], is_preview=False)
    growth = Count("pk"), Max("pk")
    parts = [
        version("laconic-images"),
        list(sessions.order_by("pk").values_list("pk", "status", "is_excluded", "exclusion_reason", "withdrawn_at")),
        Trial.objects.filter(session__in=sessions).exclude(outcome=Trial.UNDER_WAY).aggregate(*growth),
        MachineResult.objects.filter(observer__study=study).aggregate(*growth),
        CrossVerdict.objects.filter(observer__study=study).aggregate(*growth),
        list(study.observers.values_list("name", "weights_hash")),
    ]
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def state_of(study: Study) -> State:
    """The latest results. If they are behind the data, a worker is asked for new ones."""
    abandon_idle_trials()
    # The job is read first: one that ends between the two reads then leaves its report to be seen.
    job = study.jobs.filter(kind=Job.Kind.RESULTS).order_by("pk").last()
    report, basis = Report.objects.filter(study=study).first(), basis_of(study)
    if report and report.basis == basis:
        return State(report, True, None)
    is_under_way = job and job.status in jobs.UNFINISHED
    stopped_on_this_data = job and job.status != Job.Status.DONE and job.payload["basis"] == basis
    if not (is_under_way or stopped_on_this_data):
        study.jobs.filter(kind=Job.Kind.RESULTS).exclude(status__in=jobs.UNFINISHED).delete()
        (job,) = jobs.enqueue(
            [Job(kind=Job.Kind.RESULTS, study=study, payload={"basis": basis}, priority=Job.Priority.AWAITED)]
        )
    return State(report, False, job)


def tables(report: Report, names: Iterable[str]) -> dict[str, Table]:
    """Those of the named tables that the report has. What is undefined is None."""
    files = report.files.filter(name__in=[f"{name}.json" for name in names]).values_list("name", "content")
    return {
        name.removesuffix(".json"): json.loads(bytes(text), parse_constant=lambda c: None if c == "NaN" else float(c))
        for name, text in files
    }


def table_csv(study: Study, report: Report, name: str) -> bytes:
    """Each row says whose data it is and what counted its bytes, so that it still does when tables are joined."""
    rows = tables(report, [table_behind(name)])[table_behind(name)]
    marks = {"study": study.slug, "kind": study.kind, "simulated": report.facts["simulated"], "encoder": study.encoder}
    return csv_bytes([*rows[0], *marks], ([*row.values(), *marks.values()] for row in rows))


def twin(facts: dict[str, Any], name: str, suffix: str) -> str:
    """A table's or figure's name, with the suffix that leaves blank-like results out if any were among its data."""
    return name + suffix if table_behind(name) in facts["twins"] else name


def table_behind(name: str) -> str:
    plain = name.removesuffix(WITHOUT_BLANK_LIKE)
    return FIGURES.get(plain, plain) + name.removeprefix(plain)


def draw(name: str, table: bytes, facts: dict[str, Any], format: str = "svg", narrow: bool = False) -> bytes:
    from laconic.analysis import figures  # matplotlib takes a second to import

    return figures.draw(name, json.loads(table), facts["observers"], format, narrow, facts["figure_notes"])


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
