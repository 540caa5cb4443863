"""An exported table: its columns, and its rows as CSV."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

from laconic.files.spreadsheet import ROWS_AT_ONCE, csv_lines, guarded

# A word is one of ours, such as "gave_up". Text is what somebody typed.
INTEGER, NUMBER, BOOLEAN, TIME, WORD, TEXT = "integer", "number", "boolean", "datetime", "word", "text"
TRUTH = {True: "TRUE", False: "FALSE", None: None}
# The one form that pandas, R and Excel all read in full. R drops the time of day after a "T".
TIME_FORMAT, TIME_LENGTH = "%Y-%m-%d %H:%M:%S", 19
Row = dict[str, Any]  # by the names of a table's columns

_WRITERS: dict[str, Callable[[Any], object]] = {
    BOOLEAN: TRUTH.get,
    TIME: lambda time: time and str(time)[:TIME_LENGTH],
    TEXT: lru_cache(maxsize=4096)(lambda text: text and guarded(text)),
}


class Column(NamedTuple):
    name: str
    type: str
    description: str


class Lines(NamedTuple):
    rows: int
    csv: bytes


SIMULATED = Column("simulated", BOOLEAN, "TRUE if the study was played by bots. Such rows say nothing about people.")


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    description: str
    own_columns: Sequence[Column]
    key: Sequence[str] = ()
    refers_to: dict[str, Sequence[str]] = field(default_factory=dict)  # by table, the columns that they share
    is_foreign: bool = False  # in somebody else's format, to which we add no column

    @property
    def file_name(self) -> str:
        return f"{self.name}.csv"

    @property
    def columns(self) -> Sequence[Column]:
        return self.own_columns if self.is_foreign else [*self.own_columns, SIMULATED]

    def lines(self, rows: Iterable[Row], simulated: bool) -> Iterator[Lines]:
        """The values are converted a column at a time, since most columns need nothing."""
        remaining = map(itemgetter(*(column.name for column in self.own_columns)), rows)
        writers = [_WRITERS.get(column.type) for column in self.own_columns]
        while batch := list(islice(remaining, ROWS_AT_ONCE)):
            pairs = zip(writers, zip(*batch, strict=True), strict=True)
            columns = [map(write, values) if write else values for write, values in pairs]
            mark = [] if self.is_foreign else [[TRUTH[simulated]] * len(batch)]
            yield Lines(len(batch), csv_lines(zip(*columns, *mark, strict=True)))
