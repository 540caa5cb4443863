"""A study on a site. Every call asks the site afresh."""

import os
import sys
import warnings
import zipfile
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any
from urllib.parse import quote

import pandas as pd

from laconic.analysis.terms import split_name
from laconic.bundle.table import TEXT
from laconic.client import frames
from laconic.client.connection import Connection, polling
from laconic.core.errors import LaconicError
from laconic.files.zips import LOST_FILES

CODEBOOK = dict.fromkeys(("table", "name", "type", "description"), TEXT)


class Study:
    def __init__(self, connection: Connection, slug: str) -> None:
        self._connection, self._path = connection, f"studies/{slug}"
        self.slug, self.page = slug, f"{connection.root}/studies/{slug}/"

    def __repr__(self) -> str:
        return f"<Study at {self.page}>"

    def status(self) -> Any:
        """A dict: its status and links, a draft's obstacles, and how far its participants and machines have come."""
        return self._connection.get(self._path)

    def design(self) -> Any:
        """A dict with the keys of its file, which `create_study` takes."""
        return self._connection.get(f"{self._path}/design")

    @property
    def link(self) -> str:
        """For participants."""
        if len(links := self.status()["links"]) > 1:
            raise LaconicError(f"Each group has its own link, in status()['links']: {', '.join(links)}.")
        return str(*links.values())

    def open(self) -> None:
        """Opening a draft freezes its design."""
        self._connection.post(f"{self._path}/status", {"status": "open"})

    def pause(self) -> None:
        self._connection.post(f"{self._path}/status", {"status": "paused"})

    def close(self) -> None:
        self._connection.post(f"{self._path}/status", {"status": "closed"})

    def delete(self) -> None:
        """A study that has been opened to people is kept."""
        self._connection.ask("DELETE", self._path)

    def retry(self) -> None:
        """Queues its failed and cancelled jobs again."""
        self._connection.post(f"{self._path}/retry")

    def watch(
        self, people: bool = True, machines: bool = True, every: float = 10, timeout: float | None = None
    ) -> None:
        """Prints its progress, until it is full or closed, nobody is playing, and the machines have finished."""
        line = ""
        try:
            for _ in polling(every, timeout, f"the study {self.slug}"):
                if (status := self.status())["status"] == "draft":
                    raise LaconicError("The study is a draft. Open it first.")
                if (news := _progress(status).ljust(len(line))) != line:
                    print(f"\r{(line := news)}", end="", file=sys.stderr, flush=True)
                if machines and (failed := ", ".join(each["name"] for each in status["machines"] if each["failed"])):
                    raise LaconicError(f"Jobs have failed for: {failed}. {self.page} says why; retry() tries again.")
                wants_more = status["status"] != "closed" and status["still_needed"] != 0
                waits_for_people = people and (wants_more or status["participants"]["playing"])
                if not (waits_for_people or (machines and any(each["unfinished"] for each in status["machines"]))):
                    return
        finally:
            print(file=sys.stderr)

    def codebook(self) -> pd.DataFrame:
        """Every column of every table."""
        rows = [{"table": table["name"], **column} for table in self._tables() for column in table["columns"]]
        return frames.from_rows(rows, CODEBOOK)

    def table(self, name: str) -> pd.DataFrame:
        """One of the exported tables, such as "trials"."""
        tables = {table["name"]: table for table in self._tables()}
        name = _one_of(name, list(tables), "table")
        with TemporaryFile() as file:
            self._connection.download(f"{self._path}/tables/{name}", file)
            file.seek(0)
            return frames.from_csv(file, {column["name"]: column["type"] for column in tables[name]["columns"]})

    def results(self, timeout: float | None = None) -> "Results":
        """Waits until they take in all the data that there was when it was called."""
        asked_at = None
        for _ in polling(2, timeout, "a worker to compute the results"):
            state = self._connection.get(f"{self._path}/results")
            asked_at = asked_at or datetime.fromisoformat(state["now"])
            if state["error"]:
                raise LaconicError(f"The results could not be computed. {state['error']} retry() tries again.")
            # While people play, results are out of date as soon as they are made.
            is_overtaken = (
                not state["is_current"] and state["as_of"] and datetime.fromisoformat(state["as_of"]) > asked_at
            )
            if is_overtaken or not state["is_computing"]:
                break
        if state["unfinished"]:
            warnings.warn(f"The machines have not finished. {' '.join(state['unfinished'])}", stacklevel=2)
        return Results(self._connection, self._path, state)

    def save_bundle(self, path: str | os.PathLike[str], images: bool = True) -> Path:
        """A zip of all its tables at one moment. It never replaces a file."""
        saved = _save(self._connection, f"{self._path}/bundle", Path(path), images=images)
        if zipfile.Path(saved, LOST_FILES).exists():
            warnings.warn(f"The site has lost some of the study's files. {LOST_FILES} lists them.", stacklevel=2)
        return saved

    def _tables(self) -> Any:
        return self._connection.get(f"{self._path}/tables")


class Results:
    """results["comparison"] is a DataFrame. `tables` and `figures` list the names."""

    def __init__(self, connection: Connection, study_path: str, state: dict[str, Any]) -> None:
        self._connection, self._path = connection, study_path
        self.tables, self.figures = state["tables"], state["figures"]
        self.answers, self.summary, self.methods = state["answers"], state["summary"], state["methods"]

    def __repr__(self) -> str:
        return f"{self.summary}\nTables: {_listed(self.tables)}".lstrip()

    def __iter__(self) -> Any:
        return iter(self.tables)

    def __getitem__(self, name: str) -> pd.DataFrame:
        found = self._connection.get(f"{self._path}/results/{quote(_one_of(name, self.tables, 'result'))}")
        table = frames.from_rows(found["rows"], found["types"])
        table.attrs["as_of"] = found["as_of"]
        return table

    def save_figure(self, name: str, path: str | os.PathLike[str]) -> Path:
        """As SVG or PDF, by the path's ending. It never replaces a file."""
        address = f"{self._path}/figures/{quote(_one_of(name, self.figures, 'figure'))}"
        return _save(self._connection, address, Path(path), format=Path(path).suffix.lower().lstrip("."))


def _one_of(name: str, names: list[str], what: str) -> str:
    by_plain_name = {each.lower(): each for each in names}
    if not (found := by_plain_name.get(name.strip().lower().removesuffix(".csv"))):
        raise LaconicError(f"This study has no {what} “{name}”. It has: {_listed(names)}.")
    return found


def _listed(names: list[str]) -> str:
    """A result comes in each measure, and with and without blank-like images. That makes too many names to read."""
    plain = ", ".join(dict.fromkeys(split_name(name)[0] for name in names))
    endings = ", ".join(sorted({split_name(name)[1] for name in names} - {""}))
    return f"{plain}. Some also end in: {endings}" if endings else plain or "none yet"


def _save(connection: Connection, address: str, path: Path, **query: Any) -> Path:
    """Whole or not at all, and readable by its owner alone."""
    if (path := path.expanduser()).exists():
        raise LaconicError(f"{path} is there already. Choose another name.")
    if not path.parent.is_dir():
        raise LaconicError(f"There is no folder {path.parent}.")
    with TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        (draft := Path(folder, path.name)).touch(0o600)
        with draft.open("wb") as file:
            connection.download(address, file, **query)
        return draft.rename(path)


def _progress(status: dict[str, Any]) -> str:
    people, wanted = status["participants"], status["judgements_wanted"]
    judgements = f"{status['judgements']:,}{f' of {wanted:,}' if wanted else ''} judgements"
    parts = [f"{people['finished']:,} finished", f"{people['playing']:,} playing", judgements]
    parts.append(f"{sum(each['unfinished'] for each in status['machines']):,} machine jobs left")
    return f"{status['status']}: {', '.join(parts)}" + ". No worker seems to be running." * status["is_stalled"]
