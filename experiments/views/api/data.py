"""A study's tables and results. None of them holds a platform's id."""

from datetime import datetime
from math import isinf
from typing import Any, Literal

from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.utils import timezone
from ninja import Field, Router, Schema
from ninja.errors import HttpError

from experiments.domain.base import jobs
from experiments.domain.results import completeness, reports
from experiments.domain.results.export.bundle import bundle_chunks, bundle_file_name
from experiments.domain.results.export.tables import tables_of
from experiments.domain.results.summary import summary, who_needs_less
from experiments.models import Report, Study
from experiments.views.api.access import visible_study
from experiments.views.base.downloads import attachment, streamed_attachment
from experiments.views.results.export import table_download
from laconic.bundle.table import BOOLEAN, INTEGER, NUMBER, TEXT
from laconic.core.errors import LaconicError

router = Router()


def download_of(*media_types: str) -> dict[str, Any]:
    """For the OpenAPI page."""
    file = {"schema": {"type": "string", "format": "binary"}}
    return {"responses": {200: {"description": "The file", "content": dict.fromkeys(media_types, file)}}}


class Column(Schema):
    name: str
    type: str
    description: str


class Table(Schema):
    name: str
    description: str
    columns: list[Column]


class Results(Schema):
    now: datetime
    as_of: datetime | None = Field(default=None, description="When their data was read. Null until there are any.")
    is_current: bool
    is_computing: bool
    error: str = Field(description="Why they could not be brought up to date.")
    unfinished: list[str] = Field(description="What the machines have yet to do.")
    tables: list[str] = []
    figures: list[str] = []
    answers: dict[str, list[str]] = Field(default={}, description="For each reduction, who needs less.")
    summary: str = Field(default="", description="Those answers, the recognition gap and every contrast, in sentences.")
    methods: str = ""


class ResultTable(Schema):
    as_of: datetime
    types: dict[str, str] = Field(description="By column: integer, number, boolean, text or any.")
    rows: list[list[Any]] = Field(description='What is undefined is null. A number may be "inf" or "-inf".')


@router.get("/studies/{slug:slug}/tables", response=list[Table])
def list_tables(request: HttpRequest, slug: str) -> list[Table]:
    """The codebook: every exported table, with its columns' types and meanings."""
    return [
        Table(name=name, description=table.description, columns=[Column(**each._asdict()) for each in table.columns])
        for name, table in tables_of(visible_study(request, slug)).items()
    ]


@router.get("/studies/{slug:slug}/tables/{slug:name}", openapi_extra=download_of("text/csv"))
def get_table(request: HttpRequest, slug: str, name: str) -> HttpResponseBase:
    """As the Export page's CSV, where an apostrophe guards text that a spreadsheet would misread."""
    tables = tables_of(study := visible_study(request, slug))
    return table_download(study, tables[_one_of(name, list(tables), "table")])


@router.get("/studies/{slug:slug}/bundle", openapi_extra=download_of("application/zip"))
def get_bundle(request: HttpRequest, slug: str, images: bool = True) -> HttpResponseBase:
    """All the tables at one moment, with the protocol, the codebook, and scripts that recompute the headline."""
    completeness.ask_and_list_gaps(study := visible_study(request, slug))
    return streamed_attachment(bundle_chunks(study, images), bundle_file_name(study, images))


@router.get("/studies/{slug:slug}/results", response=Results)
def results(request: HttpRequest, slug: str) -> Results:
    """The latest results. If they are behind the data, a worker computes new ones: ask again while `is_computing`."""
    study, now = visible_study(request, slug), timezone.now()
    if study.is_draft:
        raise LaconicError(f"“{study}” is a draft, so it has no results yet.")
    report, is_current, job, awaits_verdicts = reports.state_of(study)
    has_stopped = job and job.status not in jobs.UNFINISHED
    found = Results(
        now=now,
        is_current=is_current,
        is_computing=awaits_verdicts or not (is_current or has_stopped),
        error=(job.error or "The job was cancelled.") if job and has_stopped else "",
        unfinished=completeness.gaps(study),
    )
    if report:
        found.as_of, found.tables, found.figures = report.as_of, report.facts["tables"], report.facts["figures"]
        found.answers, found.summary = who_needs_less(study, report), summary(study, report)
        found.methods = reports.methods(study, report)
    return found


@router.get("/studies/{slug:slug}/results/{slug:name}", response=ResultTable)
def get_result(request: HttpRequest, slug: str, name: str) -> HttpResponseBase:
    """One of the `tables` of the latest results, with its text as it was typed."""
    report = _report(study := visible_study(request, slug))
    rows = reports.marked_table(study, report, _one_of(name, report.facts["tables"], "result"))
    types = {column: _type_of([row[column] for row in rows]) for column in (rows[0] if rows else ())}
    values = [[str(each) if isinstance(each, float) and isinf(each) else each for each in row.values()] for row in rows]
    return JsonResponse({"as_of": report.as_of, "types": types, "rows": values})


@router.get("/studies/{slug:slug}/figures/{slug:name}", openapi_extra=download_of("image/svg+xml", "application/pdf"))
def get_figure(request: HttpRequest, slug: str, name: str, format: Literal["svg", "pdf"] = "svg") -> HttpResponseBase:
    """One of the `figures` of the latest results."""
    report = _report(visible_study(request, slug))
    content = reports.figure_file(report, _one_of(name, report.facts["figures"], "figure"), format, narrow=False)
    return attachment(content, f"{slug}-{name}.{format}")


def _report(study: Study) -> Report:
    if report := Report.objects.filter(study=study).first():
        return report
    raise HttpError(409, "No results have been computed yet. Ask for the study's results first.")


def _one_of(name: str, names: list[str], what: str) -> str:
    if name not in names:
        raise HttpError(404, f"This study has no {what} “{name:.60}”. It has: {', '.join(names) or 'none yet'}.")
    return name


def _type_of(values: list[Any]) -> str:
    found = {type(value) for value in values if value is not None}
    kinds: list[tuple[set[type], str]] = [({float}, NUMBER), ({int}, INTEGER), ({int, float}, NUMBER)]
    kinds += [({bool}, BOOLEAN), ({str}, TEXT)]
    return next((name for types, name in kinds if found <= types), "any")
