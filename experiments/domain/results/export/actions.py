"""The table of actions. It runs to millions of rows, so each distinct choice and setting is turned into CSV once."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice

from django.db.models import TextField
from django.db.models.functions import Cast

from experiments.domain.results.export.measures import setting_values
from experiments.models import Action, Study
from laconic.bundle.table import TIME_LENGTH, TRUTH, Lines
from laconic.core.reductions import parse_setting
from laconic.files.spreadsheet import ROWS_AT_ONCE, csv_lines, guarded


def action_lines(study: Study) -> Iterator[Lines]:
    simulated, ratio_field = TRUTH[study.is_simulated], lru_cache(str)

    @cache
    def choice_field(choice: str) -> str:
        return choice and _fields(guarded(choice))

    @lru_cache(maxsize=2**16)
    def setting_fields(setting: str) -> str:
        return _fields(*setting_values(parse_setting(setting)).values())

    rows = (
        Action.objects.filter(trial__session__study=study, trial__session__is_preview=False)
        .order_by("trial__session", "trial__position", "step")
        .values_list(
            *("trial__session", "trial__position", "step", "kind", "choice", "setting", "bytes"),
            *("looked_ms", "away_ms", "display_size", "pixel_ratio"),
            Cast("at", TextField()),  # making a datetime of it would take longer than all the rest
        )
        .iterator(ROWS_AT_ONCE)
    )
    # In the codebook's order. The other fields are numbers and our own words, which need no quotes.
    lines = (
        f"{session},{position},{step},{kind},{choice_field(choice)},{setting_fields(setting)},{size},"
        f"{looked},{away},{display},{ratio_field(ratio)},{at[:TIME_LENGTH]},{simulated}\r\n"
        for session, position, step, kind, choice, setting, size, looked, away, display, ratio, at in rows
    )
    while batch := list(islice(lines, ROWS_AT_ONCE)):
        yield Lines(len(batch), "".join(batch).encode())


def _fields(*values: object) -> str:
    return csv_lines([values]).decode().removesuffix("\r\n")
