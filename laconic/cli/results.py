from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from laconic.cli.output import refuse_to_overwrite
from laconic.cli.site import find_study, open_site, work_through
from laconic.core.errors import LaconicError

if TYPE_CHECKING:
    from experiments.models import Report, Study

FIGURES_WORTH_A_PROCESS = 8  # starting one takes as long as drawing a few


@click.command()
@click.argument("slug", metavar="STUDY")
@click.option(
    "-o", "--out", type=click.Path(file_okay=False, path_type=Path), help="A folder.  [default: STUDY-results]"
)
@click.option("--overwrite", is_flag=True, help="Replace the files of an earlier run.")
@click.option("--classify/--no-classify", default=True, help="Whether classifiers first judge what they have not yet.")
def command(slug: str, out: Path | None, overwrite: bool, classify: bool) -> None:
    """Compute the results of STUDY, print who needs less, and write every figure and table of its results page.

    It needs no running site or worker, and waits for no search."""
    open_site()
    from experiments.domain.results import completeness
    from experiments.domain.results.summary import summary

    study = find_study(slug)
    if study.is_draft:
        raise LaconicError(f"“{study}” is a draft, so it has no results yet.")
    out = out or Path(f"{study.slug}-results")
    if (out / "methods.txt").exists() and not overwrite:
        raise LaconicError(f"{out} holds results already. Choose another folder, or add --overwrite.")
    out.mkdir(parents=True, exist_ok=True)
    report = _compute(study, classify)
    answer = summary(study, report)
    click.echo(answer, nl=False)  # before the figures, which take most of the time
    click.echo(f"Drawing {len(report.facts['figures'])} figures…", err=True)
    files = dict(_files(study, report)) | ({"answer.txt": answer.encode()} if answer else {})
    for name in [] if overwrite else files:
        refuse_to_overwrite(out / name)
    for name, content in files.items():
        (out / name).write_bytes(content)
    for gap in completeness.gaps(study):
        click.echo(f"Unfinished: {gap}", err=True)
    click.echo(f"Wrote {len(files)} files to {out}.", err=True)


def _compute(study: "Study", classify: bool) -> "Report":
    from experiments.domain.base import jobs
    from experiments.domain.results import cross_classification, reports
    from experiments.models import Job, Report
    from experiments.worker.foreground import SCORING

    if classify:
        work_through(study, SCORING, "Scoring photos")
        cross_classification.queue_missing(study)
        work_through(study, [Job.Kind.CROSS], "Classifying minimal images")
    results_jobs = study.jobs.filter(kind=Job.Kind.RESULTS)
    jobs.retry(results_jobs)
    # A job that was under way may have read its data too early, so ask again once it has ended.
    for _ in range(2 if results_jobs.filter(status=Job.Status.RUNNING).exists() else 1):
        reports.state_of(study)
        work_through(study, [Job.Kind.RESULTS], "Computing")
    if failed := results_jobs.filter(status__in=[Job.Status.FAILED, Job.Status.CANCELLED]).first():
        raise LaconicError(f"The results could not be computed. {failed.error}")
    return Report.objects.get(study=study)


def _files(study: "Study", report: "Report") -> Iterator[tuple[str, bytes]]:
    from joblib import Parallel, cpu_count, delayed

    from experiments.domain.results import reports
    from laconic.analysis.figures import draw_for_print

    yield "methods.txt", f"{reports.methods(study, report)}\n".encode()
    # Before the figures, since on a running site a worker may replace the report meanwhile.
    stored = dict(report.files.filter(name__endswith=".json").values_list("name", "content"))
    for name in report.facts["tables"]:
        yield f"{name}.csv", reports.table_csv(study, report, name)
    tables = {name: bytes(stored[f"{reports.table_behind(name)}.json"]) for name in report.facts["figures"]}
    # Processes, since matplotlib draws on one thread at a time.
    processes = Parallel(max(1, min(cpu_count(), len(tables) // FIGURES_WORTH_A_PROCESS)))
    drawings = (reports.drawing_arguments(name, table, report.facts) for name, table in tables.items())
    for files, trouble in processes(delayed(draw_for_print)(**arguments) for arguments in drawings):
        yield from files.items()
        if trouble:
            click.echo(trouble, err=True)
