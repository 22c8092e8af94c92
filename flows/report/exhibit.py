"""What a table and a figure of the report consist of."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Exhibit:
    title: str
    label: str = field(default="", kw_only=True)  # such as "Table S2", once it has its place
    subject: str = field(default="", kw_only=True)  # the outcome and the data

    @property
    def heading(self) -> str:
        return f"{self.label}. {self.title} {self.subject}".strip()


@dataclass(frozen=True)
class Table(Exhibit):
    header: list[str]
    rows: list[list[str]]
    note: str = ""
    text_columns: int = 1  # the rest hold figures

    @property
    def widths(self) -> list[int]:
        """In characters: each column's longest cell or word of its heading, within limits."""
        return [
            min(max(*map(len, cells), *map(len, heading.split()), 6), 55) + 2
            for heading, *cells in zip(self.header, *self.rows, strict=True)
        ]


@dataclass(frozen=True)
class Drawn(Exhibit):
    note: str
    svg: bytes
    png: bytes


INDENT = "\u2003"  # before a level, under its variable
