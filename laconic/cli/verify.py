import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.markup import escape
from rich.progress import track

from laconic.bundle.verify import Report, verify

LINES_SHOWN = 40


@click.command()
@click.argument("bundle", type=click.Path(exists=True, path_type=Path))
@click.option("--classify/--no-classify", default=True, help="Whether to load the classifiers and ask them again.")
@click.option("--paths", is_flag=True, help="Also classify every setting on each search's path. Several times slower.")
@click.option("--model", "swaps", nargs=2, multiple=True, metavar="NAME OTHER", help="Load OTHER in place of NAME.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole report as JSON.")
def command(bundle: Path, classify: bool, paths: bool, swaps: tuple[tuple[str, str], ...], as_json: bool) -> None:
    """Render, measure and classify every minimal image of BUNDLE again, and say what differs.

    BUNDLE is a zip from `laconic export`, or the folder that it was unpacked to. No site or database is needed.
    The exit status is 1 if anything differs or could not be checked."""
    report = verify(bundle, classify, paths, dict(swaps), _track)
    click.echo(json.dumps(asdict(report), indent=1) if as_json else "\n".join(_in_words(report)))
    if report.differences or report.unchecked:
        raise SystemExit(1)


def _track(items: Iterable[Any], total: int, description: str) -> Iterable[Any]:
    console = Console(stderr=True)
    return track(items, escape(description), total, console=console, transient=True, disable=not console.is_terminal)


def _in_words(report: Report) -> Iterable[str]:
    yield report.study + " (simulated: bots, not people)" * report.simulated
    yield (
        f"Checked {report.files:,} checksums, rendered and measured {report.images:,} images, "
        f"and repeated {report.verdicts:,} verdicts of classifiers."
    )
    for title, lines in (
        ("Differences", report.differences),
        ("Not checked", report.unchecked),
        ("Too close to call, since rounding differs between processors", report.close_calls),
    ):
        if lines:
            yield f"\n{title} ({len(lines):,}):"
            yield from (f"  {line}" for line in lines[:LINES_SHOWN])
        if len(lines) > LINES_SHOWN:
            yield f"  … and {len(lines) - LINES_SHOWN:,} more, which --json lists."
    if not report.differences and not report.unchecked:
        yield "Nothing differs."
