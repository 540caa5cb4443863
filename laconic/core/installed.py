"""Finds plug-ins, without importing them.

Only whoever runs the installation can add one, by an entry point or in the environment, so a name that is typed into
a form never chooses what code is imported.
"""

import os
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from laconic.core.errors import LaconicError


def installed_plugins(group: str, variable: str) -> dict[str, EntryPoint]:
    """By name: the entry points of a group, and those that an environment variable lists."""
    found = dict(declared(group))
    for item in filter(str.strip, os.environ.get(variable, "").split(",")):
        name, _, target = (part.strip() for part in item.partition("="))
        if not name or ":" not in target:
            raise LaconicError(f"{variable} takes NAME=MODULE:FACTORY, separated by commas, not “{item}”")
        found[name] = EntryPoint(name, target, group)
    return found


@cache
def declared(group: str) -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=group)}
