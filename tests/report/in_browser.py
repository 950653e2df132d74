"""The pages as Chromium shows and prints them. `make test-slow` runs this."""

import re
from pathlib import Path

from helpers import run
from report_pages import check_page, write_pages

BROWSER = "chromium", "--headless", "--no-sandbox", "--user-data-dir=profile"


def test_a_browser_shows_text_as_text_and_prints_a_few_sheets():
    for page in write_pages():
        check_page(run(*BROWSER, "--dump-dom", page.resolve().as_uri()).stdout)
        run(*BROWSER, "--print-to-pdf=page.pdf", page.resolve().as_uri())
        assert 1 <= len(re.findall(rb"/Type /Page\b", Path("page.pdf").read_bytes())) <= 4
