"""What the reports return."""

import html
import math
import os
from collections.abc import Iterable
from ctypes import byref, c_char_p
from pathlib import Path
from typing import Any

from ._library import Handle, Output, call, decoded, lib

Row = dict[str, Any]


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "-" if math.isnan(value) else f"{value:.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return str(value)


class Table(list[Row]):
    """A list of rows, which `pandas.DataFrame` takes as it is. `summary` holds what concerns the whole report.

    `parts` holds any further tables by name, such as an assessment's "confusion".
    """

    def __init__(self, rows: Iterable[Row] = (), summary: Row | None = None) -> None:
        super().__init__(rows)
        self.summary = summary or {}
        self.parts: dict[str, Table] = {}
        self._page = b""

    def save_html(self, path: str | os.PathLike[str]) -> None:
        """Writes what `assess`, `compare`, `check` or `effects` gave as one web page, with plots."""
        if not self._page:
            raise ValueError("only what assess, compare, check and effects give can become a page")
        Path(path).write_bytes(self._page)

    def _cells(self) -> list[list[str]]:
        columns = [name for name in (self[0] if self else ()) if any(_cell(row[name]) != "-" for row in self)]
        return [columns, *([_cell(row[name]) for name in columns] for row in self)]

    def _caption(self) -> str:
        return str(
            self.summary.get("verdict") or ", ".join(f"{name}: {_cell(value)}" for name, value in self.summary.items())
        )

    def __repr__(self) -> str:
        cells = self._cells()
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines = (
            "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in cells
        )
        return "\n".join([*lines, self._caption()])

    def _repr_html_(self) -> str:
        rows = (
            "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row)
            for number, row in enumerate(self._cells())
            for tag in ["td" if number else "th"]
        )
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table><p>{html.escape(self._caption())}</p>"


def _rows(table: object) -> list[Row]:
    columns: list[bytes] = []
    while name := lib.accgen_table_column(table, len(columns)):
        columns.append(name)

    def value(row: int, column: bytes) -> object:
        text, number = lib.accgen_table_text(table, row, column), lib.accgen_table_number(table, row, column)
        return decoded(text) if text is not None else int(number) if number.is_integer() else number

    return [{decoded(column): value(row, column) for column in columns} for row in range(lib.accgen_table_rows(table))]


class Report(Handle):
    free = lib.accgen_table_free

    def table(self) -> Table:
        table, name = Table(_rows(self), _rows(lib.accgen_table_summary(self))[0]), c_char_p()
        while part := lib.accgen_table_part(self, len(table.parts), byref(name)):
            table.parts[decoded(name.value or b"")] = Table(_rows(part))
        if "report" in table.summary:
            page = Output()
            call(lib.accgen_table_to_html, self, None, page.out)
            table._page = page.content()
        return table


def explanation(model: object) -> Table:
    report = Report()
    call(lib.accgen_explain, model, report.out)
    return report.table()
