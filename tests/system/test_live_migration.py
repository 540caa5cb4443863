"""A migration runs while the web server of the version before it is still serving the game."""

from contextlib import closing

import psycopg2
from django.db.migrations import AddField, RemoveField, RenameField
from django.db.migrations.loader import MigrationLoader

from tests.services import wait_until

GAME_TABLES = ("session", "trial", "action")


def test_the_game_carries_on_through_a_migration_that_waits_for_a_backup_and_changes_columns(stack):
    stack.make_study()
    stack.listen(
        stack.port, "gunicorn", "-c", "python:laconic.gunicorn", "-b", f"127.0.0.1:{stack.port}", WEB_CONCURRENCY="1"
    )
    tokens = [stack.join(key * 32) for key in "ab"]
    assert stack.fetch(f"/play/{tokens[0]}/next", b"").status == stack.act(tokens[0], 0, 0).status == 200

    later = stack.folder / "later" / "migrations"
    later.mkdir(parents=True)
    (later / "__init__.py").touch()
    changes = ["ALTER TABLE experiments_trial ALTER outcome TYPE text, ALTER step TYPE bigint"]
    changes += ["ALTER TABLE experiments_study ALTER status TYPE text"]
    (later / "0001_widen.py").write_text(
        f"from django.db import migrations as m\nclass Migration(m.Migration): operations = [m.RunSQL({changes})]"
    )
    (later.parent / "models.py").touch()
    (stack.folder / "upgraded.py").write_text("from laconic.settings import *\nINSTALLED_APPS.append('later')")
    with closing(psycopg2.connect(stack.environment["DATABASE_URL"])) as backup:
        backup.cursor().execute("SELECT * FROM experiments_trial")
        code = "from laconic.cli.site import open_site; open_site()"
        migration = stack.start("python", "-c", code, DJANGO_SETTINGS_MODULE="upgraded")
        wait_until(lambda: "Trying again" in stack.log, 60)
        assert stack.act(tokens[0], 0, 1).status == 200
    assert migration.wait(60) == 0

    assert stack.fetch(f"/play/{tokens[1]}/next", b"").status == 200
    assert [stack.act(tokens[0], 0, step).status for step in (2, 3)] == [200, 200]
    assert stack.sql("SELECT count(*), max(pg_typeof(step)::text) FROM experiments_trial") == [(2, "bigint")]
    assert stack.sql("SELECT count(*) FROM experiments_action") == [(4,)]
    assert "Traceback" not in stack.log


def test_an_older_server_can_still_write_the_games_rows():
    """A column goes only a release after the code has stopped using it: list it here then."""
    for (app, name), migration in MigrationLoader(None).disk_migrations.items():
        if app != "experiments" or migration.initial:
            continue
        for change in migration.operations:
            if getattr(change, "model_name", None) in GAME_TABLES:
                assert not isinstance(change, RemoveField | RenameField), (name, change)
                if isinstance(change, AddField):
                    assert change.field.null or change.field.has_db_default(), (name, change)
