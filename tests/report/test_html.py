"""--html."""

from helpers import not_under_wine
from report_pages import check_page, write_pages


@not_under_wine("Windows forbids this name")
def test_a_page_stands_alone_and_users_text_stays_text():
    for page in write_pages():
        check_page(page.read_text())
