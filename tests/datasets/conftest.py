import runpy
from pathlib import Path

import pytest


def registered(kind):
    files = (Path(__file__).parents[2] / "plugins" / kind).glob("*.py")
    return {
        name: entry for file in files for name, entry in runpy.run_path(file)[f"benchbk_{kind}"]().items()
    }


@pytest.fixture(scope="session")
def sources():
    return registered("datasets")


@pytest.fixture(scope="session")
def extractors():
    return registered("extractors")
