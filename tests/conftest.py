import signal

import pytest
from helpers import ACCGEN


def pytest_configure():
    # A shell's background job ignores SIGINT, and so would the commands that the tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def is_sanitized():
    """A sanitizer reserves terabytes of addresses, so memory cannot be capped."""
    return b"__asan_init" in ACCGEN.read_bytes()
