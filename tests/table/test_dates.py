"""A column of dates has one order, or the command asks for it."""

import datetime
import json

import numpy as np
import pytest
from helpers import accgen, refusal, write

DAYS = [
    datetime.datetime(2021, 7, 1, 9) + datetime.timedelta(days=int(n))
    for n in np.random.default_rng(0).permutation(360)
]


def table(spell):
    rows = (f'"{spell(day)}",{day.toordinal() % 17},{day.month % 2}' for day in DAYS)
    return write("data", "day,a,label\n" + "\n".join(rows))


def results(spell, *flags):
    data = table(spell)
    folds = accgen("train", "--method", "none", "-v", 4, "--time", "day", *flags, data).stdout
    accgen("train", "--method", "none", "--ignore", "day", data, "model")
    return folds[folds.index("Cross") :], json.loads(
        accgen("assess", "--json", "--by", "day", *flags, data, "model").stdout
    )


def written(form):
    return lambda day: day.strftime(form)


@pytest.mark.parametrize(
    ("form", "flags"),
    [
        *((form, ()) for form in ("%d.%m.%y", "%m/%d/%y", "%d/%m/%Y", "%d-%b-%y", "%a %b %d %H:%M:%S %Y")),
        ("%a %b %d %H:%M:%S UTC %Y", ()),
        ("%d/%m/%y", ("--dates", "dmy")),
        ("%y/%m/%d", ("--dates", "ymd")),
        ("%y.%m.%d", ("--dates", "ymd")),
    ],
)
def test_every_spelling_gives_the_same_folds_and_months(form, flags):
    assert results(written(form), *flags) == results(written("%Y-%m-%d"))


@pytest.mark.parametrize("form", ["%d/%m/%y", "%y-%m-%d", "%m/0%w/%Y"])
def test_two_orders_that_fit_need_the_flag(form):
    data = table(lambda day: day.strftime(form).replace("/00/", "/07/"))
    assert "--dates" in refusal("train", "-v", 4, "--time", "day", data)
    assert "left out as dates" in accgen("train", data, "model").stderr


def test_an_offset_counts():
    def spell(day):
        zone = datetime.timezone(datetime.timedelta(hours=14 if day.day % 2 else -12))
        return (DAYS[0] + (day - DAYS[0]) / 24).replace(tzinfo=datetime.timezone.utc).astimezone(zone).isoformat()

    assert results(spell)[0] == results(written("%Y-%m-%d"))[0]


def test_groups_stay_apart_where_letter_case_is_a_code():
    for groups, count in ((["AA", "Aa", "aa", "NA"], 4), (["North", "north", "NORTH", "South"], 2)):
        data = table(lambda day, groups=groups: groups[day.day % 4])
        accgen("train", "--method", "none", "--ignore", "day", data, "model")
        report = json.loads(accgen("assess", "--json", "--by", "day", data, "model").stdout)
        assert len({row["by"] for row in report["by"]}) == count
