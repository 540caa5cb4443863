import os

import django

from laconic.site import migrating


def open_site(migrate: bool = True) -> None:
    """Make the models importable, and by default bring the database up to date."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "laconic.settings")
    django.setup()
    if migrate:
        migrating.migrate()
