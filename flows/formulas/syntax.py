"""From a formula's text to a tree of the few things that a formula may contain."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from flows import limits
from flows.text import suggestion
from flows.warehouse.database import parser
from ml.errors import InputError

OPENING = "select "
ANY = range(1, 1000)
# With the numbers of arguments that each takes.
FUNCTIONS: dict[str, range] = {
    **dict.fromkeys(("abs", "ceil", "floor", "trunc", "sign"), range(1, 2)),
    **dict.fromkeys(("exp", "ln", "log2", "log10", "sqrt"), range(1, 2)),
    **dict.fromkeys(("pow", "nullif"), range(2, 3)),
    **dict.fromkeys(("least", "greatest", "coalesce"), ANY),
    "round": range(1, 3),
    "if": range(3, 4),
    "pi": range(1),
}
ARITHMETIC = ("+", "-", "*", "/", "//", "%")
SYNONYMS = {"^": "pow", "**": "pow", "power": "pow", "ceiling": "ceil"}
OPERATORS = {
    "COMPARE_EQUAL": "=",
    "COMPARE_NOTEQUAL": "!=",
    "COMPARE_LESSTHAN": "<",
    "COMPARE_GREATERTHAN": ">",
    "COMPARE_LESSTHANOREQUALTO": "<=",
    "COMPARE_GREATERTHANOREQUALTO": ">=",
    "COMPARE_DISTINCT_FROM": "is distinct from",
    "COMPARE_NOT_DISTINCT_FROM": "is not distinct from",
    "CONJUNCTION_AND": "and",
    "CONJUNCTION_OR": "or",
    "OPERATOR_NOT": "not",
    "OPERATOR_IS_NULL": "is null",
    "OPERATOR_IS_NOT_NULL": "is not null",
    "OPERATOR_COALESCE": "coalesce",
}
CASTS = {"BOOLEAN": "boolean", "DOUBLE": "double", "FLOAT": "double"}
CASTS |= dict.fromkeys(("TINYINT", "SMALLINT", "INTEGER", "BIGINT"), "integer")
# What is inside these may be missing without making the result missing.
HANDLE_MISSING = ("coalesce", "is null", "is not null", "is distinct from", "is not distinct from")
NOT_ONE_EXPRESSION = "a formula is one expression, without `as`, `from` or a second statement"


@dataclass(frozen=True)
class Node:
    """`case` has its conditions and results in turn, and then the result for `else`."""

    operator: str  # or name, number, text or null
    parts: tuple[Node, ...] = ()
    at: int = 0  # in bytes
    text: str = ""
    number: float = 0

    def names(self, is_required: bool = True) -> Iterator[tuple[Node, bool]]:
        """Each mention of a variable, and whether the formula cannot do without its value."""
        if self.operator == "name":
            yield self, is_required
        for part in self.parts:
            yield from part.names(is_required and self.operator not in HANDLE_MISSING)


@dataclass(frozen=True)
class Formula:
    owner: str  # as messages name it
    text: str

    def fault(self, at: int, problem: str) -> InputError:
        """Shows the formula, with a mark under the place."""
        before = self.text.encode()[:at].decode(errors="ignore")
        start = max(len(before) - 60, 0)
        shown = self.text[start : start + 100].replace("\n", " ").replace("\t", " ")
        return InputError(
            f"The formula of {self.owner}, at character {len(before) + 1}: {problem}\n\n"
            f"    {shown}\n    {' ' * (len(before) - start)}^"
        )

    @property
    def tree(self) -> Node:
        return parsed(self)


def syntax_of(text: str) -> dict[str, Any]:
    """Nothing is run or looked up: the text is a parameter, and is only parsed."""
    with parser().cursor() as cursor:
        ((tree,),) = cursor.execute("select json_serialize_sql(?)", [OPENING + text]).fetchall()
    return json.loads(tree)


@cache
def parsed(formula: Formula) -> Node:
    name = f"The formula of {formula.owner}"
    limits.require(len(formula.text), limits.FORMULA_CHARACTERS, name, "characters")
    if "\0" in formula.text:
        raise formula.fault(formula.text.encode().index(0), "this character is not allowed.")
    try:
        found = syntax_of(formula.text)
        if found["error"]:
            at = max(int(found.get("position", 0)) - len(OPENING), 0)
            problem = found["error_message"] if found["error_type"] == "parser" else None
            if sign := re.search(r"[&|]", formula.text):
                at, problem = (
                    len(formula.text[: sign.start()].encode()),
                    "join conditions with `and` or `or`",
                )
            raise formula.fault(at, f"{problem or NOT_ONE_EXPRESSION}.")
        query, bare = found["statements"][0]["node"], syntax_of("1")["statements"][0]["node"]
        expressions = query.get("select_list", [])
        if len(found["statements"]) > 1 or query | {"select_list": bare["select_list"]} != bare:
            raise formula.fault(0, f"{NOT_ONE_EXPRESSION}.")
        if len(expressions) != 1:
            raise formula.fault(0, f"{NOT_ONE_EXPRESSION}. Decimals take a point, not a comma.")
        return node_of(expressions[0], formula, 0)
    except RecursionError:
        raise formula.fault(0, "it is too intricate. Split it into several variables.") from None


def constant(literal: dict[str, str], formula: Formula, at: int) -> Node:
    kind, text = literal["kind"], literal.get("text", "")
    if kind == "NULL_LITERAL":
        return Node("null", at=at)
    if kind == "STRING":
        return Node("text", at=at, text=text)
    if kind == "BOOLEAN":
        return Node("number", at=at, number=float(text == "true"))
    if kind in ("INTEGER", "NUMERIC") and math.isfinite(number := float(text)):
        return Node("number", at=at, number=number)
    raise formula.fault(at, "this is not an ordinary number.")


def allowed_function(found: dict[str, Any], formula: Formula, at: int) -> str:
    given = ".".join(found["qualified_name"]["path"]).lower()
    name = SYNONYMS.get(given, given)
    if name == "log":
        raise formula.fault(at, "log has no agreed base. Write ln or log10.")
    if name not in FUNCTIONS and name not in ARITHMETIC:
        hint = suggestion(name, FUNCTIONS) or f" The functions are {', '.join(sorted(FUNCTIONS))}."
        raise formula.fault(at, f"{given} is not allowed.{hint}")
    has_clause = found["distinct"] or found["filter"] or found["order_bys"]["orders"]
    counts = range(1 if name in ("+", "-") else 2, 3) if name in ARITHMETIC else FUNCTIONS[name]
    if has_clause or len(found["arguments"]) not in counts:
        raise formula.fault(at, f"{given} does not take these arguments.")
    return name


def call(name: str, parts: tuple[Node, ...], at: int) -> Node:
    if name == "nullif":
        return Node("case", (Node("=", parts, at), Node("null", at=at), parts[0]), at)
    if name in ("+", "-") and len(parts) == 1:
        parts = (Node("number", at=at), *parts)
    return Node("case" if name == "if" else name, parts, at)


def node_of(found: dict[str, Any], formula: Formula, outer: int) -> Node:
    """Anything that is not listed here is refused."""
    place, kind = found["query_location"] - len(OPENING), found["type"]
    at = place if 0 <= place <= len(formula.text.encode()) else outer

    def parts(*children: dict[str, Any]) -> tuple[Node, ...]:
        return tuple(node_of(child, formula, at) for child in children)

    if found["alias"]:
        raise formula.fault(at, f"{found['alias']} is out of place. Is an operator missing?")
    if kind == "COLUMN_REF":
        return Node("name", at=at, text=".".join(found["column_names"]))
    if kind == "VALUE_CONSTANT":
        return constant(found["literal"], formula, at)
    if kind == "FUNCTION":
        name = allowed_function(found, formula, at)
        return call(name, parts(*(given["expression"] for given in found["arguments"])), at)
    if kind == "CASE_EXPR":
        pairs = (check[k] for check in found["case_checks"] for k in ("when_expr", "then_expr"))
        return Node("case", parts(*pairs, found["else_expr"]), at)
    if kind == "COMPARE_BETWEEN":
        value, low, high = parts(found["input"], found["lower"], found["upper"])
        return Node("and", (Node(">=", (value, low), at), Node("<=", (value, high), at)), at)
    if kind == "COMPARE_IN":
        value, *listed = parts(*found["children"])
        return Node("or", tuple(Node("=", (value, item), at) for item in listed), at)
    if kind == "OPERATOR_CAST" and found["type_expr"]["type_name"].upper() in CASTS:
        return Node(CASTS[found["type_expr"]["type_name"].upper()], parts(found["child"]), at)
    if kind in OPERATORS:
        children = found.get("children") or (found["left"], found["right"])
        return Node(OPERATORS[kind], parts(*children), at)
    raise formula.fault(
        at, "this is not allowed. A formula has only variables, numbers, operators and functions."
    )
