"""Lays a bundle out as a Frictionless data package, with a codebook and a checksum of every file."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from laconic.bundle.headline import SCRIPTS, headline_files
from laconic.bundle.table import BOOLEAN, TEXT, TIME, TIME_FORMAT, WORD, Column, Table
from laconic.files.spreadsheet import csv_bytes
from laconic.files.zips import Member

FORMAT = 1
DESCRIPTOR, PROTOCOL, CHECKSUMS = "datapackage.json", "protocol.json", "SHA256SUMS"
AT_OPENING = "protocol-at-opening.toml"

ESCAPING = (
    "Typed text has an apostrophe added where it would be run as a formula, or taken for a number, a date or a missing "
    "value. To undo that, drop one apostrophe at the start of the text, and after each semicolon or line break."
)
CODEBOOK = Table(
    "codebook",
    "Codebook",
    "Every column of every table.",
    [
        Column("table", WORD, "The table's file."),
        Column("column", WORD, "The column's name."),
        Column("type", WORD, f"integer, number, boolean, datetime, word (one of a fixed few) or text. {ESCAPING}"),
        Column("description", TEXT, "What it holds. An empty cell is a missing value."),
    ],
    is_foreign=True,
)
README = """{name}
Exported from Laconic on {now:%Y-%m-%d at %H:%M} UTC.
{warning}
{tables}

codebook.csv      every column of every table
protocol.json     the study's design, texts, classes and byte encoder
datapackage.json  the same tables as a Frictionless data package, with their row counts
headline.py, .R   recompute the headline from the tables alone: python headline.py, or Rscript headline.R
headline-settings.csv  what those two need of the design
SHA256SUMS        checksums, for: sha256sum -c SHA256SUMS
{at_opening}
{images}

Tables are UTF-8, with commas. Times are UTC. The results rest on the trials whose `counted` is TRUE.
{escaping}
"""
WITH_PROTOCOL = f"\n{AT_OPENING} is the design as it stood before any data, byte for byte as Laconic recorded it.\n"
WITHOUT_PROTOCOL = "\nNo protocol was recorded at opening. protocol.json holds the design as it is now.\n"
SIMULATED = "\nSIMULATED: bots, not people, took part in this study.\n"
WITH_IMAGES = """photos/           the originals. Their credits and licences, in photos.csv, cover images/ too.
images/           the minimal images, at their own size
plugin-frames/    if the study has plug-in reductions, their frames, as PHOTO/REDUCTION/LEVEL.png

To render, measure and classify every image again: laconic verify BUNDLE"""
WITHOUT_IMAGES = "\nThis package holds the tables alone. The files that they name are in the full bundle."


class Written(NamedTuple):
    table: Table
    path: Path
    rows: int


def members(
    tables: Iterable[Table],
    gather: Callable[[], tuple[dict[str, Any], Sequence[Written]]],
    files: Iterable[tuple[str, bytes]] | None,
    at_opening: str,
) -> Iterator[Member]:
    """The package's files. `gather` gives the protocol and the tables. The checksums come last, as they cover all."""
    codebook, now = codebook_csv(tables), datetime.now(UTC)
    yield CODEBOOK.file_name, codebook  # it needs no data, so a download is seen to begin at once
    protocol, written = gather()
    sums, resources = [], []
    for table, path, rows in written:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        yield table.file_name, _pieces(path)
        sums.append(f"{digest}  {table.file_name}\n")
        resources.append(_resource(table.file_name, digest, path.stat().st_size) | _tabular(table) | {"rows": rows})
    documents = {
        PROTOCOL: _json(protocol),
        "README.txt": _readme(protocol, written, files is not None, bool(at_opening), now),
        **headline_files(protocol),
    }
    if at_opening:
        documents[AT_OPENING] = at_opening.encode()
    for name, content in chain(documents.items(), files or []):
        yield name, content
        sums.append(f"{hashlib.sha256(content).hexdigest()}  {name}\n")
    sums.append(f"{hashlib.sha256(codebook).hexdigest()}  {CODEBOOK.file_name}\n")
    documents[CODEBOOK.file_name], documents[CHECKSUMS] = codebook, "".join(sums).encode()
    yield CHECKSUMS, documents[CHECKSUMS]
    for name, content in documents.items():
        resource = _resource(name, hashlib.sha256(content).hexdigest(), len(content))
        resources.append(resource | (_tabular(CODEBOOK) if name == CODEBOOK.file_name else {"type": "file"}))
    about = {"name": protocol["slug"].lower(), "title": protocol["name"], "created": now.isoformat(timespec="seconds")}
    ours = {"format": FORMAT, "simulated": protocol["is_simulated"], "images": files is not None}
    yield DESCRIPTOR, _json(about | {"laconic": ours, "resources": resources})


def codebook_csv(tables: Iterable[Table]) -> bytes:
    rows = ((table.file_name, *column) for table in (*tables, CODEBOOK) for column in table.columns)
    return csv_bytes([column.name for column in CODEBOOK.columns], rows)


def _pieces(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(lambda: file.read(2**20), b"")


def _json(value: object) -> bytes:
    return json.dumps(value, indent=1, ensure_ascii=False, default=str).encode() + b"\n"


def _resource(name: str, digest: str, size: int) -> dict[str, Any]:
    stem = name if name in SCRIPTS else Path(name).stem  # a resource's name must be its own
    return {"name": stem.lower(), "path": name, "hash": f"sha256:{digest}", "bytes": size}


def _tabular(table: Table) -> dict[str, Any]:
    schema: dict[str, Any] = {"fields": [_field(column) for column in table.columns]}
    if table.key:
        schema["primaryKey"] = table.key
    if table.refers_to:
        schema["foreignKeys"] = [
            {"fields": shared, "reference": {"resource": other, "fields": shared}}
            for other, shared in table.refers_to.items()
        ]
    # The dialect is stated, or readers would guess it from the first rows.
    dialect = {"delimiter": ",", "quoteChar": '"', "doubleQuote": True, "skipInitialSpace": False}
    about = {"title": table.title, "description": table.description, "profile": "tabular-data-resource"}
    return about | {"format": "csv", "mediatype": "text/csv", "encoding": "utf-8", "dialect": dialect, "schema": schema}


def _field(column: Column) -> dict[str, Any]:
    details: dict[str, dict[str, Any]] = {
        WORD: {"type": "string"},
        TEXT: {"type": "string"},
        TIME: {"format": TIME_FORMAT},
        BOOLEAN: {"trueValues": ["TRUE"], "falseValues": ["FALSE"]},
    }
    return column._asdict() | details.get(column.type, {})


def _readme(
    protocol: dict[str, Any], written: Sequence[Written], with_images: bool, has_protocol: bool, now: datetime
) -> bytes:
    return README.format(
        name=protocol["name"],
        now=now,
        warning=SIMULATED * protocol["is_simulated"]
        + "".join(f"\nUNFINISHED: {gap}\n" for gap in protocol["unfinished"]),
        tables="\n".join(f"{table.file_name} (rows: {rows:,})\n    {table.description}" for table, _, rows in written),
        images=WITH_IMAGES if with_images else WITHOUT_IMAGES,
        at_opening=WITH_PROTOCOL if has_protocol else WITHOUT_PROTOCOL,
        escaping=ESCAPING,
    ).encode()
