from unittest.mock import Mock

import pytest

from laconic.client.study import Results
from laconic.core.errors import LaconicError

TABLES = ["flow", "information", "information-in-ratio", "information-in-ratio-without-blank-like"]


@pytest.fixture
def results():
    state = {"tables": TABLES, "figures": [], "answers": {}, "summary": "Crop: people need less.\n", "methods": ""}
    return Results(Mock(), "studies/pilot", state)


def test_a_notebook_shows_the_findings_and_names_each_table_once(results):
    listed = "flow, information. Some also end in: -in-ratio, -in-ratio-without-blank-like"
    assert repr(results) == f"Crop: people need less.\n\nTables: {listed}"
    with pytest.raises(LaconicError, match=f"no result “flows”. It has: {listed}"):
        results["flows"]
