import os
from pathlib import Path

import pytest

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets; tests that use it skip without it."""
    folder = Path(os.environ.get("BENCHBK_DATA", SHARED / "data")).resolve()
    if not folder.is_dir():
        pytest.skip("the public data sets are not here")
    return folder


@pytest.fixture(scope="session")
def oracles():
    """The folder of published tables for the statistics."""
    if not (SHARED / "oracles").is_dir():
        pytest.skip("the published tables are not here")
    return SHARED / "oracles"
