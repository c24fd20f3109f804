"""Tables for notebooks. All text goes through `_table` or `_paragraph`, which escape it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._report import Comparison, Finding, History, Launch, Note, Report

_COST = "estimated_cost"
_COSTLIEST_LINES = 10


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Leaves out empty columns, and aligns those with numbers to the right."""
    body = list(rows)
    sides = {
        column: "right" if any(isinstance(value, int) for value in values) else "left"
        for column, values in enumerate(zip(*body))
        if any(value not in (None, "") for value in values)
    }

    def cell(tag: str, value: object, side: str) -> str:
        text = f"{value:,}" if isinstance(value, int) else str(value or "")
        spaces = "nowrap" if isinstance(value, tuple) else "pre-wrap"
        return f'<{tag} style="text-align:{side};white-space:{spaces}">{escape(text)}</{tag}>'

    def line(tag: str, row: Sequence[object]) -> str:
        return f"<tr>{''.join(cell(tag, row[column], side) for column, side in sides.items())}</tr>"

    lines = "".join(line("td", row) for row in body)
    return f"<table><thead>{line('th', headings)}</thead><tbody>{lines}</tbody></table>"


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _place(file: str | None, line: int | None) -> str:
    return f"{file}:{line}" if line else file or ""


def findings(found: Sequence[Finding]) -> str:
    def cells(entry: Finding | Note) -> list[object]:
        source = (entry.source or "").strip()
        return [entry.message, _place(entry.file, entry.line), source, entry.block, entry.thread]

    rows: list[list[object]] = []
    for finding in found:
        rows.append([f"{finding.severity}: {finding.kind}", *cells(finding), finding.count])
        rows += (["note", *cells(note), None] for note in finding.notes)
    headings = ("Finding", "Message", "Place", "Source", "Block", "Thread", "Times")
    return _table(headings, rows) if rows else _paragraph("No findings.")


def launch(one: Launch) -> str:
    shape = _table(("Kernel", "Grid", "Block", "ms"), [(one.kernel, one.grid, one.block, f"{one.ms:.3f}")])
    if not one.counters:
        return shape
    costliest = sorted(one.lines, key=lambda line: -line.counters.get(_COST, 0))[:_COSTLIEST_LINES]
    lines = (
        (_place(line.file, line.line), (line.source or "").strip(), line.counters.get(_COST, 0), "\n".join(line.advice))
        for line in costliest
    )
    return (
        shape
        + "".join(map(_paragraph, one.advice))
        + _table(("Place", "Source", "Cost", "Advice"), lines)
        + _table(("Term of the cost", "Cost"), (term for term in (one.cost_terms or {}).items() if term[1]))
        + _table(("Counter", "Count"), (counter for counter in one.counters.items() if counter[1]))
    )


def report(whole: Report) -> str:
    found = findings(whole.findings) if whole.findings else ""
    return _paragraph(f"simtbox: {whole.status}") + found + "".join(map(launch, whole.launches))


def history(thread: History) -> str:
    rows = ((step.step, step.pipe, _place(step.file, step.line), "\n".join(step.events)) for step in thread.steps)
    title, *_, ending = repr(thread).splitlines()
    return _paragraph(title) + _table(("Step", "Pipe", "Place", "What it did"), rows) + _paragraph(ending)


def comparison(compared: Comparison, term_labels: Sequence[str]) -> str:
    columns = compared.columns
    rows: list[list[object]] = [
        [name, *(getattr(column, name) for column in columns)] for name in ("kernel", "grid", "block", _COST)
    ]
    rows.append(["against the best", *(f"{column.ratio:.2f}x" for column in columns)])
    rows += ([f"    {label}", *values] for label, values in zip(term_labels, compared.terms.values()))
    names = [column.label or column.name for column in columns]
    reasons = (_paragraph(f"{name}: {reason}") for name, column in zip(names, columns) for reason in column.reasons)
    counters = ([name, *values] for name, values in compared.counters.items())
    caveat = _paragraph(compared.caveat) if compared.caveat else ""
    return _table(["", *names], rows) + "".join(reasons) + caveat + _table(["Counter", *names], counters)
