"""A study's findings in sentences, for the command and the API."""

from collections.abc import Iterator

from experiments.domain.results import reports, splits
from experiments.models import Report, Study
from laconic.analysis.terms import CONTRASTS


def who_needs_less(study: Study, report: Report) -> dict[str, list[str]]:
    """Empty while there is nothing to compare."""
    return reports.answers(study, report) if report.facts["is_paired"] or study.traits.has_fixed_levels else {}


def summary(study: Study, report: Report) -> str:
    return "".join(f"{line}\n" for line in _lines(study, report))


def _lines(study: Study, report: Report) -> Iterator[str]:
    for reduction, sentences in who_needs_less(study, report).items():
        yield f"{reduction.capitalize()}: {' '.join(sentences)}"
    for title, sentences in reports.gap_answers(study, report).items():
        yield f"{title}: {' '.join(sentences)}"
    for split in report.facts["splits"]:
        name = f"{CONTRASTS}-{split['number']}"
        if worded := splits.worded(study, report.facts["names"], split, reports.tables(report, [name]).get(name, [])):
            yield f"\nBy {split['title']}, against “{split['baseline']}” ({name}.csv):"
        for images, paragraphs in worded:
            yield from (f"{images[:1].upper()}{images[1:]}: {paragraph}" for paragraph in paragraphs)
