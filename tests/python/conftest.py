import pytest
from helpers import ROOT


@pytest.fixture(autouse=True, scope="session")
def _importable_by_workers():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(ROOT / "build" / "python"))
        patch.setenv("MPLBACKEND", "agg")
        yield
