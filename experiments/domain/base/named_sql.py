"""Plain SQL whose values and columns go by name, so that reordering cannot put one in the wrong place."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import chain
from typing import Any

from django.db import connection

from experiments.domain.base import statements

PLACEHOLDER = re.compile(r"%\((\w+)\)s")


def run(sql: str, **values: Any) -> list[tuple]:
    """The statement's rows. Each `%(name)s` takes the value of that name, or all its items if that is a list."""
    template, names = _split(sql)
    ordered = [values[name] for name in names]
    if list not in map(type, ordered):  # as in every action, which is spared the work below
        return statements.run(template, ordered)
    groups = [value if type(value) is list else [value] for value in ordered]
    return statements.run(template % tuple(map(statements.marks, groups)), list(chain.from_iterable(groups)))


def run_all(changes: list[str], **values: Any) -> None:
    """Changes that do not depend on each other, which Postgres makes in one round trip."""
    if connection.vendor == "postgresql":
        parts = (f"change_{number} AS ({change})" for number, change in enumerate(changes))
        changes = [f"WITH {', '.join(parts)} SELECT 1"]
    for change in changes:
        run(change, **values)


def columns(fields: Iterable[str], **expressions: str) -> str:
    """What to SELECT for a row with these fields, in their order."""
    return ", ".join(expressions[field] for field in fields)


@cache
def _split(sql: str) -> tuple[str, list[str]]:
    return PLACEHOLDER.sub("%s", sql), PLACEHOLDER.findall(sql)
