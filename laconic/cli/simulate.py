import json
import socket
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from urllib.parse import urlsplit

import click

from laconic.bots import Groups, Habits, send_bots
from laconic.cli.site import find_study, open_site, work_through
from laconic.core.errors import LaconicError


@click.command()
@click.argument("study")
@click.option("--participants", default=20, show_default=True, type=click.IntRange(1, 100_000))
@click.option("--at-once", default=50, show_default=True, type=click.IntRange(1, 400), help="How many play together.")
@click.option("--url", default="http://127.0.0.1:8000", show_default=True, help="Where this site is being served.")
@click.option("--like", metavar="CLASSIFIER", help="Have the bots see as this one of the study's classifiers does.")
@click.option(
    "--effect",
    "effects",
    metavar="NAME=RATIO",
    multiple=True,
    help="Have the bots need more in one condition or group, such as inverted=1.9. May be repeated.",
)
@click.option(
    "--gap",
    default=0.0,
    type=click.FloatRange(0, 1),
    help="Have the bots' accuracy fall by this much on a cross-test's descendants, such as 0.4.",
)
@click.option("--accuracy", default=0.8, show_default=True, type=click.FloatRange(0, 1), help="What they aim for.")
@click.option("--pause", default=0.0, type=click.FloatRange(0, 60), help="Seconds between a bot's actions.")
@click.option("--with-machines", is_flag=True, help="Give the copy the study's classifiers, to compare with.")
@click.option("--seed", default=1, show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print the summary as one line of JSON.")
def command(
    study: str,
    participants: int,
    at_once: int,
    url: str,
    like: str | None,
    effects: tuple[str, ...],
    gap: float,
    accuracy: float,
    pause: float,
    with_machines: bool,
    seed: int,
    as_json: bool,
) -> None:
    """Send bots through a running site. They play a simulated copy of STUDY, so that they never mix with people.

    STUDY is the short name in the study's address, or the participants' link of a simulated study on any site."""
    is_link = "://" in study
    if is_link and like:
        raise LaconicError("--like needs the study's scores, so give its short name and not a link.")
    if effects and (is_link or like):
        raise LaconicError("--effect needs the study's short name and not a link, and cannot be used with --like.")
    if gap and (is_link or like):
        raise LaconicError("--gap needs the study's short name and not a link, and cannot be used with --like.")
    if gap > accuracy:
        raise LaconicError(f"Bots with an accuracy of {accuracy} cannot lose {gap}. Lower --gap, or raise --accuracy.")
    _check_served(study if is_link else url)
    copy = nullcontext((study, Habits())) if is_link else _simulated_copy(study, url, with_machines, like, effects, gap)
    with copy as (link, habits):
        started = time.perf_counter()
        sessions = send_bots(link, participants, habits._replace(accuracy=accuracy, pause=pause, seed=seed), at_once)
    seconds, endings = time.perf_counter() - started, Counter(session.ending for session in sessions)
    summary = {
        "link": link,
        "finished": endings["finished"],
        "turned_away": endings["turned away"],
        "actions": sum(len(session.actions) for session in sessions),
        "retries": sum(session.retries for session in sessions),
        "seconds": round(seconds, 1),
    }
    words = (
        "{finished} bots finished, and {turned_away} were turned away. "
        "{actions:,} actions took {seconds} s, with {retries} requests sent again."
    )
    click.echo(json.dumps(summary) if as_json else words.format(**summary))


def _check_served(url: str) -> None:
    """Bots wait patiently for a site that is down, which is no way to learn of a wrong address."""
    try:
        address = urlsplit(url)
        port = address.port or {"http": 80, "https": 443}[address.scheme]
        socket.create_connection((address.hostname, port), timeout=5).close()
    except (KeyError, OSError, ValueError) as error:
        raise LaconicError(f"No site answers at {url}. Start it, or give its address with --url.") from error


@contextmanager
def _simulated_copy(
    slug: str, site: str, with_machines: bool, like: str | None, effects: tuple[str, ...], gap: float
) -> Iterator[tuple[str, Habits]]:
    """Its link, and what bots see. It is open only while they play, since it tells whoever joins it the answers."""
    open_site(migrate=False)
    from django.db import transaction
    from django.urls import reverse

    from experiments.domain.base import jobs
    from experiments.domain.design import simulation, studies
    from experiments.domain.design.classifier_checks import chat_notices
    from experiments.domain.design.readiness import assess
    from experiments.domain.results.families import families
    from experiments.models import Job, Study
    from experiments.worker.foreground import SCORING

    study = find_study(slug)
    is_new = not study.is_simulated
    if like and study.traits.is_steered:
        raise LaconicError("--like needs a ladder: no classifier has scored the frames that steering leads to.")
    if gap and not study.shows_descendants:
        raise LaconicError("--gap needs a cross-test whose settings have “Measure the recognition gap” ticked.")
    like = like and simulation.classifier_called(study, like)
    with transaction.atomic():
        if is_new:
            study = studies.copy_study(study, study.owner, simulated=True)
            if not with_machines:  # chat models cost money, so only the one that bots see like comes along
                others = study.observers.all() if like else []
                kept = [each for each in others if each.name == like or not each.is_chat_model]
                studies.set_observers(study, kept)
        if study.is_draft:
            for notice in chat_notices(study, list(study.observers.all()), assess(study).cells):
                click.echo(notice, err=True)
        was_open = study.status == Study.Status.OPEN
        studies.open_study(study)
        studies.set_status(study, Study.Status.OPEN)  # if an earlier simulation closed it
        ratios = simulation.read_effects(study, effects)  # a mistake in them leaves no copy behind
    click.echo(f"The bots play “{study}”: {site.rstrip('/')}{reverse('study', args=[study.slug])}", err=True)
    if not study.observers.exists():
        click.echo("It has no classifiers. Add some in its settings, or next time give --with-machines.", err=True)
    try:
        if like:
            work_through(study, SCORING, "Scoring photos")
            if is_new and not with_machines:
                jobs.cancel(study.jobs.filter(kind=Job.Kind.SEARCH))
        if ratios:
            work_through(study, [Job.Kind.LADDERS], "Rendering frames")
        shown = families(study.cells.main()) if gap else []
        habits = Habits(
            sight=simulation.sight_of(study, like) if like else None,
            effect=simulation.effect_of(study, ratios) if ratios else None,
            groups=Groups(study.link_groups, study.group_question or 0, study.question_groups),
            gap=gap,
            descendants=frozenset(cell.pk for family in shown for cell in family.descendants.values()),
        )
        yield site.rstrip("/") + reverse("join", args=[study.link]), habits
    finally:
        if not was_open:
            studies.set_status(study, Study.Status.CLOSED)
