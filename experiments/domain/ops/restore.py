"""Fills an empty site from a backup: all of its rows, or none."""

import json
import zipfile
import zlib
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from functools import reduce
from typing import IO, Any

from django.apps.registry import Apps
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import Storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from experiments.domain.ops import bulk_rows
from experiments.domain.ops.backup import FORMAT, MANIFEST, Contents, applied_schema, file_names, stores, tables
from laconic.core.errors import LaconicError

# Django fills these by itself, with ids that differ from site to site.
SELF_FILLING = {"contenttypes.contenttype", "auth.permission"}
SMALL_FILE_BYTES = 2**21


def restore_backup(file: IO[bytes]) -> Contents:
    try:
        with zipfile.ZipFile(file) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            _refuse_unless_empty()
            files = _files_to_restore(archive, manifest["files"])
            apps = _go_to_schema(manifest)
            # Files first: until the rows are committed they do no harm, and the restore can be run again.
            _restore_files(archive, files)
            rows = _restore_rows(archive, manifest["tables"], tables(apps))
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise LaconicError(
            f"This is not a Laconic backup, or it is damaged or cut short ({error}). No rows were restored."
        ) from error
    call_command("migrate", verbosity=0)
    return Contents(rows, manifest["files"])


def _refuse_unless_empty() -> None:
    _, apps = applied_schema()
    if any(model._base_manager.exists() for name, model in tables(apps).items() if name not in SELF_FILLING):
        raise LaconicError(
            "This site already holds data, and a restore never overwrites any. "
            "Point LACONIC_DATA_DIR at a new folder, or DATABASE_URL at a new database."
        )


def _files_to_restore(archive: zipfile.ZipFile, expected: int) -> list[tuple[zipfile.ZipInfo, Storage, str]]:
    """Those that are not there yet. A store may have some already: from an earlier try, or since it is the old one."""
    storages, wanted = stores(), []
    present = {f"{folder}/{name}" for folder, storage in storages.items() for name in file_names(storage)}
    members = [each for each in archive.infolist() if each.filename.split("/")[0] in storages and not each.is_dir()]
    if len(members) != expected:
        raise zipfile.BadZipFile(f"it has {len(members):,} files of {expected:,}")
    for member in members:
        folder, _, name = member.filename.partition("/")
        if {"", ".", ".."} & set(name.replace("\\", "/").split("/")):
            raise zipfile.BadZipFile(f"{member.filename} lies outside the photo store")
        if member.filename not in present:
            wanted.append((member, storages[folder], name))
        elif _checksum(storages[folder], name) != member.CRC:
            raise LaconicError(
                f"This site has a different {member.filename}, and a restore never overwrites any. Move it away."
            )
    return wanted


def _restore_files(archive: zipfile.ZipFile, files: list[tuple[zipfile.ZipInfo, Storage, str]]) -> None:
    """Small ones are saved several at once, since each waits for the disk or the bucket to confirm it."""
    with ThreadPoolExecutor(8) as pool:
        saving: deque[Future[str]] = deque()
        for member, storage, name in files:
            if member.file_size > SMALL_FILE_BYTES:
                with archive.open(member) as content:
                    storage.save(name, File(content))
            else:
                saving.append(pool.submit(storage.save, name, ContentFile(archive.read(member))))
            if len(saving) > 16:
                saving.popleft().result()
        for each in saving:
            each.result()


def _checksum(storage: Storage, name: str) -> int:
    with storage.open(name) as file:
        return reduce(lambda so_far, chunk: zlib.crc32(chunk, so_far), file.chunks(), 0)


def _go_to_schema(manifest: dict[str, Any]) -> Apps:
    """Give the database the tables that the backup's version had, so that later migrations run on its rows."""
    loader, wanted = MigrationLoader(connection), {(app, name) for app, name in manifest["migrations"]}
    if manifest["format"] > FORMAT or not wanted <= set(loader.graph.nodes):
        raise LaconicError(f"This backup is from a newer Laconic ({manifest['laconic']}). Upgrade, then restore it.")
    for app in sorted({app for app, _ in wanted}):
        call_command("migrate", app, max(name for other, name in wanted if other == app), verbosity=0)
    return loader.project_state(sorted(wanted)).apps


def _restore_rows(archive: zipfile.ZipFile, listed: dict[str, Any], models: dict[str, type[Model]]) -> int:
    try:
        with bulk_rows.loading(list(models.values())), connection.cursor() as cursor:
            for name in SELF_FILLING:
                cursor.execute(f"DELETE FROM {connection.ops.quote_name(models[name]._meta.db_table)}")
            for name, model in models.items():
                with archive.open(f"tables/{name}.jsonl") as lines:
                    count = sum(bulk_rows.insert(model, listed[name]["columns"], line) for line in lines)
                if count != listed[name]["rows"]:
                    raise zipfile.BadZipFile(f"{name} has {count:,} rows of {listed[name]['rows']:,}")
            for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
                cursor.execute(statement)
    except (DataError, IntegrityError) as error:
        raise LaconicError(f"The database refused the backup's rows, and none was restored: {error}") from error
    return sum(table["rows"] for table in listed.values())
