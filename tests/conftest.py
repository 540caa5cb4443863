import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def test_data():
    """The folder of outside data sets, which may not be shipped with the project."""
    if not (folder := os.environ.get("LACONIC_TEST_DATA")):
        pytest.skip("set LACONIC_TEST_DATA to the folder of outside test data")
    return Path(folder)
