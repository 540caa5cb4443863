import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click
import django
from django.conf import settings
from django.db import connection

from laconic.core.errors import LaconicError
from laconic.site import migrating
from laconic.site.drives import refuse_network_drive

if TYPE_CHECKING:
    from django.contrib.auth.models import User

    from experiments.models import Study


def open_site(migrate: bool = True) -> None:
    """Make the models importable, and by default bring the database up to date."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "laconic.settings")
    django.setup()
    if migrate:
        if connection.vendor == "sqlite":
            refuse_network_drive(settings.DATA_DIR)
        migrating.migrate()


def find_study(slug: str) -> "Study":
    from experiments.models import Study

    if study := Study.objects.filter(slug=slug).first():
        return study
    if known := ", ".join(Study.objects.values_list("slug", flat=True)[:30]):
        raise LaconicError(f"There is no study “{slug}”. The newest are: {known}.")
    raise LaconicError("This site has no studies. Check LACONIC_DATA_DIR and DATABASE_URL.")


def find_user(name: str | None) -> "User | None":
    from django.contrib.auth.models import User

    if name and not User.objects.filter(username=name).exists():
        raise LaconicError(f"There is no user “{name}”.")
    return User.objects.get(username=name) if name else None


def work_through(study: "Study", kinds: Sequence[str], doing: str) -> None:
    """Does the study's waiting jobs of these kinds here, and says so if there are any."""
    from rich.console import Console

    from experiments.domain.base.jobs import UNFINISHED
    from experiments.worker import foreground

    if study.jobs.filter(kind__in=kinds, status__in=UNFINISHED).exists():
        with Console(stderr=True).status(f"{doing}…") as status:
            if not sys.stderr.isatty():
                click.echo(f"{doing}…", err=True)
            foreground.work_through(study, kinds, lambda left: status.update(f"{doing}: {left:,} jobs left"))
