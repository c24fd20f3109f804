"""What launches give. The fields are those of the report's JSON, which docs/formats.md describes."""

from __future__ import annotations

from typing import Any

from . import _tables

Index = tuple[int, int, int]
_Fields = dict[str, Any]
_INDICES = ("grid", "block", "thread")


class _Record:
    """Has a JSON object's members as attributes. The class has the defaults of those that may be left out."""

    def __init__(self, fields: _Fields) -> None:
        vars(self).update(fields)
        for name in _INDICES:
            if isinstance(fields.get(name), list):
                setattr(self, name, tuple(fields[name]))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"


class _Place(_Record):
    file: str | None = None
    line: int | None = None
    column: int | None = None
    source: str | None = None
    block: Index | None = None
    thread: Index | None = None


class Note(_Place):
    """Another place that explains a finding, such as the other access of a race."""

    message: str


class Finding(_Place):
    """A bug or a warning."""

    kind: str
    severity: str
    message: str
    count: int
    kernel: str | None = None
    pipe: str | None = None
    mismatch: _Fields | None = None
    notes: list[Note]

    def __init__(self, fields: _Fields) -> None:
        super().__init__(fields)
        self.notes = [Note(note) for note in fields.get("notes") or ()]

    def _repr_html_(self) -> str:
        return _tables.findings([self])


class Line(_Place):
    """The profile of one source line."""

    counters: dict[str, int]
    advice: list[str] | tuple[()] = ()


class Launch(_Record):
    """One launch that ran. Only a profile has counters and lines."""

    kernel: str
    grid: Index
    block: Index
    dyn_ubuf_size: int
    ms: float
    hybrid: bool = False
    interpreted: str | None = None
    counters: dict[str, int]
    cost_terms: dict[str, int] | None = None
    lines: list[Line]
    advice: list[str] | tuple[()] = ()

    def __init__(self, fields: _Fields) -> None:
        super().__init__(fields)
        self.lines = [Line(line) for line in fields["lines"]]

    def _repr_html_(self) -> str:
        return _tables.launch(self)


class Findings(list[Finding]):
    def _repr_html_(self) -> str:
        return _tables.findings(self)


class _Shown:
    """Prints as the terminal shows it."""

    def __init__(self, reply: _Fields) -> None:
        self._text: str = reply.get("text", "").rstrip("\n")

    def __repr__(self) -> str:
        return self._text


class Report(_Shown):
    """The outcome of a launch or a build."""

    def __init__(self, reply: _Fields) -> None:
        super().__init__(reply)
        fields = self._fields = reply["report"]
        self.status: str = fields["status"]
        self.stdout: str = fields["stdout"]
        self.seeds: int = fields.get("seeds", 0)
        self.findings = Findings(map(Finding, fields["findings"]))
        self.launches = [Launch(launch) for launch in fields["launches"]]

    def to_dict(self) -> _Fields:
        """Gives the report as JSON has it. Saved so, `simtbox report` reads it."""
        return dict(self._fields)

    def __repr__(self) -> str:
        return self._text or f"<simtbox.Report: {self.status}>"

    def _repr_html_(self) -> str:
        return _tables.report(self)


class Step(_Record):
    """What a thread did on one line. `step` counts the steps of its whole block."""

    step: int
    file: str
    line: int
    pipe: str | None = None
    events: list[str]


class History(_Shown):
    """The steps of one thread. `next` is the `start` of those that follow, if any do."""

    def __init__(self, reply: _Fields) -> None:
        super().__init__(reply)
        self.steps = [Step(step) for step in reply["result"]["steps"]]
        self.next: int | None = reply["result"]["next"]

    def _repr_html_(self) -> str:
        return _tables.history(self)


class Column(_Record):
    """One launch of a comparison. `ratio` is its cost over the best one's."""

    name: str
    label: str = ""
    kernel: str
    grid: Index
    block: Index
    estimated_cost: int
    ratio: float
    reasons: list[str]

    def __init__(self, fields: _Fields) -> None:
        super().__init__(fields)
        self.reasons = [reason["message"] for reason in fields["reasons"] or ()]


class Comparison(_Shown):
    """Profiles side by side. `terms` add up to the cost; they and `counters` have a value for each column."""

    def __init__(self, reply: _Fields) -> None:
        super().__init__(reply)
        fields = reply["result"]
        self.columns = [Column(column) for column in fields["columns"]]
        self.best: Column = self.columns[fields["best"]]
        self.terms: dict[str, list[int]] = {row["name"]: row["values"] for row in fields["terms"]}
        self.counters: dict[str, list[int]] = {row["name"]: row["values"] for row in fields["counters"]}
        self.caveat: str = fields.get("caveat", {}).get("message", "")
        self._term_labels = [row["label"]["message"] for row in fields["terms"]]

    def _repr_html_(self) -> str:
        return _tables.comparison(self, self._term_labels)
