"""--html."""

from report_pages import check_page, write_pages


def test_a_page_stands_alone_and_users_text_stays_text():
    for page in write_pages():
        check_page(page.read_text())
