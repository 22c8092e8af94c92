"""What a model's columns are called and what goes into them, for a person who fills them in."""

from dataclasses import dataclass

from flows.prepared.variables import shown
from flows.scoring.stored import Stored

WITHHELD = "rare"  # in an exported model, the name of a category that too few people are in


@dataclass(frozen=True)
class Field:
    variable: str
    column: str
    label: str
    unit: str | None
    kind: str
    definition: str | None
    limits: tuple[float | None, float | None]
    levels: dict[float, str]  # by value
    categories: list[str]  # a prepared table's texts

    @property
    def accepted(self) -> str:
        if self.categories:
            return ", ".join(
                text for text in self.categories if not text.startswith(f"{WITHHELD} #")
            )
        if self.levels:
            codes = ((shown(code), label) for code, label in self.levels.items())
            return ", ".join(
                code if code == label else f"{code} = {label}" for code, label in codes
            )
        low, high = self.limits
        span = "" if low is None or high is None else f" from {shown(low)} to {shown(high)}"
        return f"a number{span}" + (f" ({self.unit})" if self.unit else "")

    @property
    def line(self) -> str:
        """A table's variable may have no label but its column."""
        is_labelled = self.label.partition(": ")[0] != self.column
        return f"{self.column}: {f'{self.label}; ' if is_labelled else ''}{self.accepted}"


def field_of(name: str, stored: Stored) -> Field:
    row, own = stored.codebook.variables[name], stored.study.variables.get(name)
    codes = stored.codebook.models["int_codes"].filter(variable=name).drop_nulls("value")
    firsts = codes.sort("code").unique("value", keep="first").sort("value")
    levels, column = dict(firsts["value", "meaning"].iter_rows()), name
    if stored.is_table and own and own.column:
        column = own.column
        numeric = [code for code in own.meanings if isinstance(code, float)]
        levels = {code: own.levels.get(code, shown(code)) for code in numeric}
    elif row["kind"] == "binary":
        levels = {0: "male", 1: "female"} if name == "is_female" else {0: "no", 1: "yes"}
    return Field(
        name,
        column,
        row["label"],
        row["unit"],
        row["kind"],
        row["definition"] or row["formula"],
        (row["minimum"], row["maximum"]),
        {} if row["kind"] == "continuous" else levels,
        stored.study.categories.get(column, []),
    )


def fields(stored: Stored) -> list[Field]:
    """Of the variables that the model uses."""
    return [field_of(name, stored) for name in stored.model.variables]
