import os

import django
from django.core.management import call_command


def open_site(migrate: bool = True) -> None:
    """Make the models importable, and by default bring the database up to date."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "laconic.settings")
    django.setup()
    if migrate:
        call_command("migrate", verbosity=0)
