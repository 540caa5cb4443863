"""The scripts that a bundle carries, with which anybody can recompute the study's headline from its tables."""

from importlib.resources import files
from typing import Any

from laconic.analysis.terms import BOTS, HUMANS
from laconic.core.reductions.measures import BYTES, LEVEL
from laconic.files.spreadsheet import csv_bytes

SETTINGS = "headline-settings.csv"
SCRIPTS = ("headline.py", "headline.R")


def headline_files(protocol: dict[str, Any]) -> dict[str, bytes]:
    scripts = {name: files("laconic.bundle").joinpath("scripts", name).read_bytes() for name in SCRIPTS}
    return scripts | {SETTINGS: _settings(protocol)}


def _settings(protocol: dict[str, Any]) -> bytes:
    """What the scripts need of protocol.json, which base R cannot read."""
    measures = {reduction: next(iter(own)) for reduction, own in protocol["measures"].items()}
    if "original" in protocol["origins"] and protocol["source_study"]:
        measures["none"] = BYTES.name  # a cross-test's whole photos
    is_simulated = protocol["is_simulated"]
    study = [protocol["kind"], len(protocol["classes"]), BOTS if is_simulated else HUMANS, is_simulated]
    rows = (
        [reduction, measure, "graded_level" if measure == LEVEL.name else measure, *study]
        for reduction, measure in measures.items()
    )
    return csv_bytes(["reduction", "measure", "column", "kind", "classes", "participants", "simulated"], rows)
