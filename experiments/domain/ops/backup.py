"""Everything that a site holds, as one zip that any supported database and photo store can take back.

manifest.json        the migrations that the rows follow, each table's columns and row count, the file count
tables/NAME.jsonl    a table, as one JSON array of up to a thousand rows a line
store/…              the photo store
locale/…             the site's own translations
"""

import json
import shutil
import time
import zipfile
from base64 import b64encode
from collections.abc import Iterator
from importlib.metadata import version
from itertools import islice
from typing import IO, Any, NamedTuple

from django.apps.registry import Apps
from django.conf import settings
from django.core.files.storage import Storage, default_storage
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from django.utils import timezone

from experiments.domain.base import store
from experiments.domain.base.snapshot import snapshot
from laconic.core.errors import LaconicError
from laconic.site.storage import AtomicFileStorage

FORMAT = 1
MANIFEST = "manifest.json"
# Logins, rate counts and receipts are of the moment, and a stolen backup must not log anybody in.
# Nor may a restore bring back a personal token that has since been revoked.
PASSING = {"sessions.session", "experiments.allowance", "experiments.receipt", "experiments.apitoken"}


class Contents(NamedTuple):
    rows: int
    files: int
    missing_photos: int = 0


def tables(apps: Apps) -> dict[str, type[Model]]:
    models = apps.get_models(include_auto_created=True)
    return {m._meta.label_lower: m for m in models if not m._meta.proxy and m._meta.label_lower not in PASSING}


def stores() -> dict[str, Storage]:
    return {"store": default_storage, "locale": AtomicFileStorage(settings.LOCALE_PATHS[0])}


def write_backup(file: IO[bytes]) -> Contents:
    """Safe on a live site, which it never blocks and never migrates."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with snapshot():
            migrations, apps = applied_schema()
            if not any(app == "experiments" for app, _ in migrations):
                raise LaconicError("There is no site here to back up. Check LACONIC_DATA_DIR and DATABASE_URL.")
            written = {name: _write_table(archive, name, model) for name, model in tables(apps).items()}
            digests = set(apps.get_model("experiments.Photo").objects.values_list("digest", flat=True))
        # After the rows: a file is stored before the row that names it, so none can be too new for us.
        wanted = {None, *digests}  # not a deleted photo's pixels, should any be left
        files = {
            f"{folder}/{name}"
            for folder, storage in stores().items()
            for name in file_names(storage)
            if store.digest_behind(name) in wanted and _write_file(archive, f"{folder}/{name}", storage, name)
        }
        manifest = {"format": FORMAT, "laconic": version("laconic-images"), "made": timezone.now().isoformat()}
        manifest |= {"migrations": migrations, "tables": written, "files": len(files)}
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
    missing = sum(f"store/{store.source_name(digest)}" not in files for digest in digests)
    return Contents(sum(table["rows"] for table in written.values()), len(files), missing)


def applied_schema() -> tuple[list[tuple[str, str]], Apps]:
    """The models as the database has them, which before an upgrade is not as the code has them."""
    loader = MigrationLoader(connection)
    applied = sorted(loader.applied_migrations)
    if not set(applied) <= set(loader.graph.nodes):
        raise LaconicError("A newer version of Laconic has used this database. Use that version.")
    return applied, loader.project_state(applied).apps


def _write_table(archive: zipfile.ZipFile, name: str, model: type[Model]) -> dict[str, Any]:
    columns = [field.attname for field in model._meta.concrete_fields]
    rows, count = model._base_manager.order_by("pk").values_list(*columns).iterator(1000), 0
    with archive.open(f"tables/{name}.jsonl", "w", force_zip64=True) as member:
        while batch := list(islice(rows, 1000)):
            member.write(json.dumps(batch, separators=(",", ":"), default=_as_text).encode() + b"\n")
            count += len(batch)
    return {"columns": columns, "rows": count}


def _as_text(value: object) -> str:
    """What the field's to_python() reads back. Django's own JSON would round times to milliseconds."""
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def file_names(storage: Storage, folder: str = "") -> Iterator[str]:
    try:
        folders, files = storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in sorted(files) if not name.startswith("."))  # not those being written
    for name in sorted(folders):
        yield from file_names(storage, f"{folder}{name}/")


def _write_file(archive: zipfile.ZipFile, member_name: str, storage: Storage, name: str) -> bool:
    try:
        file = storage.open(name)
    except FileNotFoundError:  # deleted since it was listed
        return False
    # Not deflated, as PNGs gain nothing by it.
    with file, archive.open(zipfile.ZipInfo(member_name, time.gmtime()[:6]), "w", force_zip64=True) as member:
        shutil.copyfileobj(file, member)
    return True
