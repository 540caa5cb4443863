"""A study's export page and its downloads."""

from tempfile import TemporaryFile

from django.http import FileResponse, Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from experiments.domain.base.access import studies_for
from experiments.domain.monitoring.exclusion_rules import apply_rules
from experiments.domain.results.completeness import ask_and_list_gaps
from experiments.domain.results.export.bundle import bundle_chunks, bundle_file_name
from experiments.domain.results.export.tables import row_counts, stem, table_file_name, tables_of, write_table
from experiments.models import Study
from experiments.views.base.downloads import CONTENT_TYPES, attachment, streamed_attachment
from experiments.views.base.guards import study_view
from laconic.bundle.codebook import MAIN_TABLES
from laconic.bundle.package import codebook_csv
from laconic.bundle.table import Table

EXCEL_ROWS = 2**20 - 1


@require_safe
@study_view
def page(request: HttpRequest, study: Study) -> HttpResponse:
    tables, counts = tables_of(study).values(), row_counts(study)
    main = {table.name for table in MAIN_TABLES}
    context = {
        "study": study,
        "tab": "export",
        "main_tables": [(table, counts.get(table.name)) for table in tables if table.name in main],
        "other_tables": [(table, None) for table in tables if table.name not in main],
        "is_empty": not any(counts.values()),
        "excel_rows": EXCEL_ROWS,
        "gaps": ask_and_list_gaps(study, readable=True),
        "cross_tests": studies_for(request.user).filter(source=study),
    }
    return render(request, "export/page.html", context)


@require_safe
@never_cache
@study_view
def table(request: HttpRequest, study: Study, name: str) -> FileResponse:
    if not (chosen := tables_of(study).get(name)):
        raise Http404
    return table_download(study, chosen)


def table_download(study: Study, chosen: Table) -> FileResponse:
    """Sent with its length, so that a browser knows a broken download from a whole one."""
    apply_rules(study)
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    rows = write_table(study, chosen, file)
    file.seek(0)
    file_name = table_file_name(study, chosen, rows)
    response = FileResponse(file, as_attachment=True, filename=file_name, content_type=CONTENT_TYPES["csv"])
    response["Laconic-Rows"] = rows
    return response


@require_safe
@study_view
def codebook(request: HttpRequest, study: Study) -> HttpResponse:
    return attachment(codebook_csv(tables_of(study).values()), f"{stem(study)}-codebook.csv")


@require_safe
@never_cache
@study_view
def bundle(request: HttpRequest, study: Study, with_images: bool) -> StreamingHttpResponse:
    return streamed_attachment(bundle_chunks(study, with_images), bundle_file_name(study, with_images))


urlpatterns = [
    path("studies/<slug:slug>/export/", page, name="study_export"),
    path("studies/<slug:slug>/export/codebook.csv", codebook, name="export_codebook"),
    path("studies/<slug:slug>/export/<slug:name>.csv", table, name="export_table"),
    path("studies/<slug:slug>/export/bundle.zip", bundle, {"with_images": True}, name="export_bundle"),
    path("studies/<slug:slug>/export/tables.zip", bundle, {"with_images": False}, name="export_tables"),
]
