import json
from typing import IO, Any

import click

from laconic.cli.site import find_study, find_user, open_site
from laconic.core.errors import LaconicError

slug_argument = click.argument("slug", metavar="STUDY")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for a script.")
url_option = click.option(
    "--url", default="http://127.0.0.1:8000", show_default=True, help="Where the site is served, if it has no domain."
)


@click.group()
def command() -> None:
    """Keep a study's design as a TOML file, and run the study from here.

    STUDY is the name in the study's address, as in /studies/STUDY/."""


@command.command()
@slug_argument
@click.option("--with-codes", is_flag=True, help="Include the completion codes. Keep such a file private.")
@click.option("--protocol", is_flag=True, help="Print the protocol that was written at opening.")
def show(slug: str, with_codes: bool, protocol: bool) -> None:
    """Print a study's whole design as TOML."""
    if with_codes and protocol:
        raise click.UsageError("A protocol never holds completion codes.")
    open_site()
    from experiments.domain.design.studies import follow_classes
    from experiments.domain.design.study_files import study_file

    follow_classes(study := find_study(slug))
    if protocol and not hasattr(study, "protocol"):
        why = "opening writes it" if study.is_draft else "it was opened before Laconic wrote them"
        raise LaconicError(f"{slug} has no protocol: {why}.")
    # As bytes, so that the hash is the same on every system.
    click.echo((study.protocol.text if protocol else study_file(study, with_codes)).encode(), nl=False)


@command.command()
@click.argument("file", type=click.File("rb"))
@click.option("--owner", metavar="USER", help="The researcher whose study it is.  [default: admins only]")
@click.option("--name", help="In place of the file's name for the study.")
@click.option("--collection", metavar="NAME", help="In place of the collection that the file names.")
@click.option("--source", metavar="STUDY", help="In place of the study that a cross-test's file draws on.")
def create(file: IO[bytes], owner: str | None, **instead: str | None) -> None:
    """Make a draft from FILE (- for standard input), and print its slug last."""
    open_site()
    from experiments.domain.design.design_text import LARGEST_FILE, from_toml
    from experiments.domain.design.designs import differences
    from experiments.domain.design.readiness import assess
    from experiments.forms.study_file import draft_from

    design = from_toml(file.read(LARGEST_FILE + 1)) | {key: value for key, value in instead.items() if value}
    draft = draft_from(design, find_user(owner))
    readiness = assess(draft)
    _warn(readiness.obstacles, differences(draft, design) + readiness.notes)
    click.echo(draft.slug)


@command.command("list")
@json_option
def list_studies(as_json: bool) -> None:
    """List the studies, newest first."""
    open_site()
    from experiments.domain.monitoring.watching import summaries
    from experiments.models import Study

    rows = [
        {
            "slug": each.study.slug,
            "status": each.study.status,
            "kind": each.study.kind,
            "finished": each.finished,
            "owner": each.study.owner and each.study.owner.username,
            "name": each.study.name,
        }
        for each in summaries(list(Study.objects.select_related("owner")))
    ]
    if as_json:
        click.echo(json.dumps(rows))
    elif rows:
        lines = [list(rows[0]), *(["-" if value is None else str(value) for value in row.values()] for row in rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        for line in lines:
            click.echo("  ".join(map(str.ljust, line, widths)).rstrip())


@command.command("open")
@slug_argument
@url_option
def open_study(slug: str, url: str) -> None:
    """Freeze a draft and let people in, or resume a paused or closed study. Prints the participants' link."""
    open_site()
    from experiments.domain.design import studies
    from experiments.domain.design.readiness import assess
    from experiments.domain.design.status import status_of

    if (study := find_study(slug)).is_draft:
        studies.follow_classes(study)
        notes = assess(study).notes  # one of them may say that photos will leave the site
        studies.open_study(study)
        _warn([], notes)
        click.echo(f"The design is frozen. Its protocol's SHA-256 is {study.protocol.sha256}", err=True)
    else:
        studies.set_status(study, study.Status.OPEN)
    click.echo(f"{slug} is open.", err=True)
    click.echo("\n".join(status_of(study, url)["links"].values()))


@command.command()
@slug_argument
def pause(slug: str) -> None:
    """Turn newcomers away for now. Those inside can finish."""
    _set_status(slug, "paused")


@command.command()
@slug_argument
def close(slug: str) -> None:
    """End a study. Those inside can finish, and it can be opened again."""
    _set_status(slug, "closed")


def _set_status(slug: str, status: str) -> None:
    open_site()
    from experiments.domain.design import studies

    if (study := find_study(slug)).status != status:  # closing it again would change the date
        studies.set_status(study, status)
    click.echo(f"{slug} is {status}.", err=True)


@command.command()
@slug_argument
@url_option
@json_option
def status(slug: str, url: str, as_json: bool) -> None:
    """Say how far people and machines have come, or what stops a draft from opening."""
    open_site()
    from experiments.domain.design.status import status_of

    found = status_of(find_study(slug), url)
    click.echo(json.dumps(found) if as_json else "\n".join(_in_words(found)))


def _in_words(found: dict[str, Any]) -> list[str]:
    people, wanted, needed = found["participants"], found["judgements_wanted"], found["still_needed"]
    counts = [f"{people[key]:,} {key.replace('_', ' ')}" for key in ("arrived", "playing", "finished", "dropped_out")]
    lines = [
        f"{found['name']} ({found['kind']}{', simulated' * found['is_simulated']}): {found['status']}",
        *(f"Link{f' for {group}' if group else ''}: {link}" for group, link in found["links"].items()),
        f"People: {', '.join(counts)}, {people['excluded']:,} excluded"
        + ("" if needed is None else f"; {needed:,} still needed"),
        f"Judgements: {found['judgements']:,}" + (f" of {wanted:,}" if wanted else ""),
    ]
    for work in found["machines"]:
        parts = [f"{work['done']:,} of {work['total']:,} photos"] if work["total"] else []
        parts += [f"{work['searched']:,} of {work['searches']:,} searches"] if work["searches"] else []
        parts += [f"{work['failed']:,} failed jobs"] if work["failed"] else []
        lines.append(f"{work['name']}: {', '.join(parts) or ('waiting' if work['unfinished'] else 'ready')}")
    lines += ["No worker is running, so the machines are waiting."] * found["is_stalled"]
    lines += [f"Protocol: SHA-256 {found['protocol_sha256']}"] if found["protocol_sha256"] else []
    return lines + _warnings(found["obstacles"], found["notes"])


def _warnings(obstacles: list[str], notes: list[str]) -> list[str]:
    return [f"Cannot open yet: {each}" for each in obstacles] + [f"Note: {each}" for each in notes]


def _warn(obstacles: list[str], notes: list[str]) -> None:
    for line in _warnings(obstacles, notes):
        click.echo(line, err=True)
