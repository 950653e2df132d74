import signal

import pytest
from helpers import ACCGEN, IS_WINDOWS


def pytest_configure():
    # A shell's background job ignores SIGINT, and so would the commands that the tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def can_cap_memory():
    """A sanitizer and wine each reserve gigabytes of addresses."""
    return not IS_WINDOWS and b"__asan_init" not in ACCGEN.read_bytes()
