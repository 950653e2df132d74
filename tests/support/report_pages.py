"""The four kinds of page, from a table whose every text is markup."""

from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
from helpers import accgen

MARKUP = "<img src=x onerror=alert(1)>&'"


def write_pages():
    rng = np.random.default_rng(0)
    for name, shift in (("old.csv", 0), ("new.csv", 3)):
        x = rng.normal(size=120)
        label = np.where(x + rng.normal(size=120) > 0, MARKUP, "</svg><script>")
        columns = {MARKUP: (x + shift).round(3), "site": rng.choice([MARKUP, "</td>"], 120), "label": label}
        pd.DataFrame(columns).to_csv(name, index=False)
    accgen("train", "old.csv", MARKUP)
    accgen("assess", "--by", "site", "--html", "assess.html", "old.csv", MARKUP)
    accgen("check", "--html", "check.html", "new.csv", MARKUP)
    accgen("compare", "--method", "auto", "--set", "repeats=1", "--html", "compare.html", "--from", MARKUP, "new.csv")
    accgen("explain", "--html", "explain.html", MARKUP)
    return [Path(f"{name}.html") for name in ("assess", "check", "compare", "explain")]


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.attributes, self.text = [], {}, ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes.update(attributes)

    def handle_data(self, text):
        self.text += text


def check_page(markup):
    page = Page(markup)
    assert MARKUP in page.text
    assert not {"script", "img", "link", "iframe", "a"} & set(page.tags)
    assert not {"src", "href", "onerror"} & set(page.attributes)
    assert markup.index('class="verdict"') < markup.index("<svg") < markup.rindex("<table")
    assert not any(word in markup for word in ("nan", "inf", "url(", "//"))
