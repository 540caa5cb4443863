import json
import socket
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from urllib.parse import urlsplit

import click

from laconic.bots import Habits, send_bots
from laconic.cli.site import open_site
from laconic.core.errors import LaconicError


@click.command()
@click.argument("study")
@click.option("--participants", default=20, show_default=True, type=click.IntRange(1, 100_000))
@click.option("--at-once", default=50, show_default=True, type=click.IntRange(1, 400), help="How many play together.")
@click.option("--url", default="http://127.0.0.1:8000", show_default=True, help="Where this site is being served.")
@click.option("--accuracy", default=0.8, show_default=True, type=click.FloatRange(0, 1))
@click.option("--pause", default=0.0, type=click.FloatRange(0, 60), help="Seconds between a bot's actions.")
@click.option("--with-machines", is_flag=True, help="Have the study's classifiers search in the copy too.")
@click.option("--seed", default=1, show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print the summary as one line of JSON.")
def command(
    study: str,
    participants: int,
    at_once: int,
    url: str,
    accuracy: float,
    pause: float,
    with_machines: bool,
    seed: int,
    as_json: bool,
) -> None:
    """Send bots through a running site. They play a simulated copy of STUDY, so that they never mix with people.

    STUDY is the short name in the study's address, or the participants' link of a simulated study on any site."""
    is_link = "://" in study
    _check_served(study if is_link else url)
    with nullcontext(study) if is_link else _simulated_copy(study, url, with_machines) as link:
        started = time.perf_counter()
        sessions = send_bots(link, participants, Habits(accuracy, pause, seed=seed), at_once)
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
def _simulated_copy(slug: str, site: str, with_machines: bool) -> Iterator[str]:
    """Its link. It is open only while the bots play, since it tells anybody who joins it the answers."""
    open_site(migrate=False)
    from django.db import transaction
    from django.urls import reverse

    from experiments.domain.design import studies
    from experiments.models import Study

    study = Study.objects.filter(slug=slug).first()
    if study is None:
        raise LaconicError(f"There is no study {slug!r}. Its short name is in its address: /studies/NAME/.")
    with transaction.atomic():
        if not study.is_simulated:
            study = studies.copy_study(study, study.owner, simulated=True)
            if not with_machines:
                studies.set_observers(study, [])
        was_open = study.status == Study.Status.OPEN
        studies.open_study(study)
        studies.set_status(study, Study.Status.OPEN)  # if an earlier simulation closed it
    click.echo(f"The bots play “{study}”: {reverse('study', args=[study.slug])}", err=True)
    try:
        yield site.rstrip("/") + reverse("join", args=[study.link])
    finally:
        if not was_open:
            studies.set_status(study, Study.Status.CLOSED)
