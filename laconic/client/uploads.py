"""Sends photos to a site, and sees their import through its plan."""

import hashlib
import io
import os
import tarfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import pandas as pd

from laconic.bundle.table import TEXT
from laconic.client import frames
from laconic.client.connection import Connection, polling
from laconic.core.errors import LaconicError
from laconic.files.datasets import File, on_disk, with_idx_labels
from laconic.files.datasets.files import BUNDLE
from laconic.files.spreadsheet import unescaped

LEFT_OUT = ("conflict", "unreadable", "unlabelled")
REPORT_TYPES = dict.fromkeys(("file", "outcome", "class", "detail"), TEXT)


@dataclass(repr=False)
class Upload:
    collection: str
    plan: dict[str, Any]  # how the files were read
    outcomes: dict[str, int]  # how many were added, unreadable and so on; empty after a dry run
    files: pd.DataFrame | None  # what became of each

    def __repr__(self) -> str:
        plan = self.plan
        lines = [*plan["notes"], f"{plan['photos']:,} photos for “{self.collection}”:"]
        lines += [f"  {each['name']}: {each['photos']:,}" for each in plan["classes"] if each["photos"]]
        lines += [f"{each['label']} → {each['to']}: {each['photos']:,}, {each['why']}" for each in plan["mapped"]]
        lines += [
            f"For networks to know “{each['name']}” as {each['members']}, put it in accepted_members."
            for each in plan["guesses"]
            if not each["is_accepted"]
        ]
        lines += [f"{group['title']}: {group['files']:,}, such as {_example(group)}" for group in plan["left_out"]]
        done = ", ".join(f"{outcome.replace('_', ' ')} {count:,}" for outcome, count in self.outcomes.items())
        return "\n".join([*lines, f"Imported: {done}." if done else "A dry run: nothing was imported."])


class Uploader:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._sent: dict[Any, int] = {}  # imports by their files, so that answering a question needs no second upload

    def upload(
        self,
        paths: Sequence[Path],
        wanted: dict[str, Any],
        choices: dict[str, Any],
        draw: dict[str, Any] | None,
        timeout: float | None,
    ) -> Upload:
        """`wanted` names the collection. Without a `draw`, which is the sample to import, it stops at the plan."""
        if not (files := on_disk(paths := with_idx_labels(paths))):
            raise LaconicError(f"There are no files in {paths[0]}.")
        signature, collection = _signature(files), self._connection.post("collections", wanted)
        key = collection["id"], signature
        try:
            state = self._planned(files, key, paths[0].resolve().name, choices, timeout)
        finally:
            if draw is None and collection["is_new"]:  # a dry run needs it only while the site reads the files
                self._sent.pop(key, None)
                self._connection.ask("DELETE", f"collections/{collection['id']}")
        if (plan := state["plan"])["obstacle"]:
            raise LaconicError(_what_to_do(plan))
        if draw is None:
            return Upload(collection["name"], plan, {}, None)
        pk = state["id"]
        self._connection.post(f"imports/{pk}/accept", {"plan": plan["id"], **draw})
        if (state := self._wait(pk, timeout))["stage"] != "done":
            raise LaconicError("Nothing was imported, as the classes were edited meanwhile. Upload again.")
        return Upload(collection["name"], plan, state["outcomes"], self._report(state))

    def _planned(
        self, files: list[File], key: tuple[int, str], source: str, choices: dict[str, Any], timeout: float | None
    ) -> Any:
        """The import's state once it has a plan. `key` is the collection's id and the files' signature."""
        is_there = key in self._sent and self._settled(self._sent[key], timeout)["stage"] == "planned"
        if not is_there:
            self._sent[key] = self._send(files, key[0], source)
        state = self._wait(pk := self._sent[key], timeout)
        if is_there or choices:
            self._connection.post(f"imports/{pk}/choices", choices)
            state = self._wait(pk, timeout)
        return state

    def _send(self, files: list[File], collection: int, source: str) -> int:
        with _as_one_file(files) as (name, file):
            query = {"name": name, "source": "".join(filter(str.isprintable, source))[:255]}
            options = {"params": query, "data": file, "headers": {"Content-Type": "application/octet-stream"}}
            return int(self._connection.ask("POST", f"collections/{collection}/imports", **options)["id"])

    def _settled(self, pk: int, timeout: float | None) -> Any:
        states = (self._connection.get(f"imports/{pk}") for _ in polling(2, timeout, "a worker to read the photos"))
        return next(state for state in states if state["stage"] not in ("planning", "importing"))

    def _wait(self, pk: int, timeout: float | None) -> Any:
        if (state := self._settled(pk, timeout))["stage"] == "stopped":
            raise LaconicError(state["error"] or "The import was stopped on the site.")
        return state

    def _report(self, state: dict[str, Any]) -> pd.DataFrame:
        self._connection.download(f"imports/{state['id']}/report", file := io.BytesIO())
        report = frames.from_csv(io.BytesIO(file.getvalue()), REPORT_TYPES, unescaped)
        lost = report[report["outcome"].isin(LEFT_OUT)]
        first = "".join(f", such as {name} ({why})" for name, why in lost[["file", "detail"]].head(1).to_numpy())
        if not report["outcome"].isin(["added", "present"]).any():
            raise LaconicError(f"No photo came in. Files left out: {len(lost):,}{first}.")
        if first:
            warnings.warn(f"Files left out: {len(lost):,}{first}. The upload's .files lists them.", stacklevel=4)
        if state["shortfall"]:
            warnings.warn(state["shortfall"], stacklevel=4)
        return report


def _signature(files: list[File]) -> str:
    """It differs once a file is added, renamed or changed."""
    digest = hashlib.sha256()
    for each in files:
        with _opened(each) as file:
            status = os.fstat(file.fileno())
        digest.update(ascii((each.name, status.st_ino, status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()


def _opened(file: File) -> IO[bytes]:
    try:
        return file.open()
    except (LaconicError, OSError) as error:
        raise LaconicError(f"Nothing was uploaded. {file.name}: {error}") from error


@contextmanager
def _as_one_file(files: list[File]) -> Iterator[tuple[str, IO[bytes]]]:
    """Several go as one archive, on disk, as the site needs to know its length."""
    if len(files) == 1 and "/" not in files[0].name:
        with _opened(files[0]) as file:
            yield files[0].name, file
        return
    with TemporaryFile() as bundle:
        with tarfile.open(fileobj=bundle, mode="w") as archive:
            for each in files:
                member = tarfile.TarInfo(each.name)
                member.size = each.size
                with _opened(each) as file:
                    archive.addfile(member, file)
        bundle.seek(0)
        yield BUNDLE, bundle


def _what_to_do(plan: dict[str, Any]) -> str:
    lines = []
    # After a choice that the site could not follow, the obstacle says so, and the questions are the earlier plan's.
    for question in (each for each in plan["questions"] if each["text"] in plan["obstacle"]):
        choice, answers = question["choice"], question["answers"]
        lines.append(f"{question['text']} Add one of:")
        for value, gives in answers:
            lines.append(f"  {choice}={value == 'yes' if choice == 'imagenet_indices' else value!r}  {gives}")
        if choice == "folder_level" and len(answers) < 3:
            lines.append("  label='CLASS'  one class for all")
    if not lines:
        lines.append(plan["obstacle"])
        if plan["unknown"] and not plan["is_new"]:
            lines.append(
                "If the labels are of other classes, add new_classes=True, for a collection with no photos yet."
            )
            lines.append("If they are other names for these classes, add classes_for={'LABEL': 'CLASS'}.")
    return "\n".join([*lines, "Nothing was imported."])


def _example(group: dict[str, Any]) -> str:
    return "{example} ({reason})".format(**group["reasons"][0])
