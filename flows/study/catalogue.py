"""The names that a study can use, and the parts that it gives them."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, cached_property
from graphlib import CycleError, TopologicalSorter

from flows.formulas.syntax import Formula, Node
from flows.project import declarations, seed
from flows.study.definitions import Outcome, Variable
from flows.study.settings import Study
from flows.surveys import Survey, surveys
from flows.text import suggestion
from ml.errors import InputError
from ml.settings import FRAMINGHAM_VARIABLES


def bundled() -> dict[str, dict[str, str]]:
    return {row["variable"]: row for row in seed("variables")}


def library() -> dict[str, dict[str, str]]:
    """The bundled variables that a study may define in its own way."""
    return {row["variable"]: row for row in seed("library")}


@cache
def formulas_in(survey: str) -> dict[str, str]:
    rows = [row for row in seed("library") if row["only_in"] in ("", survey)]
    rows += surveys()[survey].seed("sources")
    return {row["variable"]: row["formula"] for row in rows if row["formula"]}


@cache
def names_in(formula: str) -> set[str]:
    return {node.text for node, _ in Formula("", formula).tree.names()}


def offered(survey: Survey, own: Collection[str] = ()) -> set[str]:
    """The bundled variables that a survey has a column, a rule or a formula for."""
    found = {row["variable"] for name in ("sources", "derivations") for row in survey.seed(name)}
    inputs = {name: names_in(text) for name, text in formulas_in(survey.survey).items()}
    while more := {name for name in inputs if inputs[name] <= {*found, *own}} - found:
        found |= more
    return found


def reserved_names() -> set[str]:
    """Columns that sit beside the variables in the cohort's tables."""
    models = [declarations(f"models/cohort/{name}.yml") for name in ("people", "duplicated")]
    return {column["name"] for model in models for column in model["models"][0]["columns"]}


def outcome_of(study: Study) -> Outcome:
    """Always as any of some yes/no variables. A formula is a variable of the outcome's name."""
    name = study.outcome
    if isinstance(name, Outcome):
        return name.model_copy(update={"any_of": name.any_of or [name.name]})
    if rows := [row for row in seed("outcomes") if row["outcome"] == name]:
        return Outcome(name=name, label=rows[0]["label"], any_of=[r["variable"] for r in rows])
    if name in study.variables:
        return Outcome(name=name, label=study.variables[name].label, any_of=[name])
    if name in bundled():
        label = bundled()[name]["label"]
        return Outcome(name=name, label=label[0].lower() + label[1:], any_of=[name])
    names = list(dict.fromkeys(row["outcome"] for row in seed("outcomes")))
    yes_no = [name for name, row in bundled().items() if row["kind"] == "binary"]
    raise InputError(
        f"{name!r} is neither a bundled outcome ({', '.join(names)}) nor a variable."
        + suggestion(name, [*names, *yes_no, *study.variables])
    )


@dataclass(frozen=True)
class Catalogue:
    study: Study
    is_table: bool = False  # whose columns are all that it has

    @property
    def survey(self) -> Survey:
        return surveys()[self.study.survey]

    @property
    def key(self) -> str:
        """In the seeds, which say nothing of a table."""
        return "table" if self.is_table else self.study.survey

    def seed(self, name: str) -> list[dict[str, str]]:
        return [row for row in seed(name) if row["survey"] == self.key]

    @cached_property
    def requirements(self) -> dict[str, str]:
        """The label of each, by the name of the variable that judges it."""
        return {f"require:{n}": label for n, label in enumerate(self.study.population.require, 1)}

    @cached_property
    def own(self) -> dict[str, Variable]:
        """The study's variables, with those made for its outcome and its requirements."""
        study, found = self.study, dict(self.study.variables)
        if isinstance(outcome := study.outcome, Outcome) and outcome.formula:
            found[outcome.name] = Variable(
                formula=outcome.formula, kind="binary", label=outcome.label
            )
        for name, label in self.requirements.items():
            formula = study.population.require[label]
            found[name] = Variable(formula=formula, kind="binary", label=label)
        return found

    @cached_property
    def kinds(self) -> dict[str, str]:
        own = {name.lower() for name in self.own}
        names = set() if self.is_table else offered(self.survey, own) - own
        ours = {name: row["kind"] for name, row in bundled().items() if name in names}
        return ours | {name: variable.kind for name, variable in self.own.items()}

    @cached_property
    def spellings(self) -> dict[str, str]:
        """As in SQL, letter case does not matter. A table's variable also goes by its column."""
        columns = {v.column.lower(): n for n, v in self.own.items() if self.is_table and v.column}
        return columns | {n.lower(): n for n in self.kinds if n not in self.requirements}

    @cached_property
    def formulas(self) -> dict[str, Formula]:
        ours = {n: text for n, text in formulas_in(self.study.survey).items() if n in self.kinds}
        texts = ours | {name: variable.formula for name, variable in self.own.items()}
        owners = {name: f"the requirement {label!r}" for name, label in self.requirements.items()}
        return {n: Formula(owners.get(n, n), text) for n, text in texts.items() if text}

    def unknown(self, name: str) -> str:
        """What to say of a name that is no variable."""
        if name in bundled() and not self.is_table:
            return self.not_offered(name)
        where = "a column of the table" if self.is_table else "in the codebook"
        rows = [row for row in self.seed("sources") if row["raw_column"].lower() == name.lower()]
        if usable := [
            row["variable"] for row in rows if self.kinds.get(row["variable"]) != "input"
        ]:
            hint = f" That column is read as {' and '.join(usable)}."
        elif not (hint := suggestion(name, self.spellings.values())) and not self.is_table:
            hint = " If it is a raw column, describe it there first. `knhanes column` helps."
        return f"is not {where} or under `variables`.{hint}"

    def not_offered(self, name: str) -> str:
        ever = name.replace("has_", "has_ever_had_")
        if ever in self.kinds:
            advice = f"It asks only about a diagnosis at any time, as in cvd_ever and {ever}."
        elif library().get(name, {}).get("formula"):
            advice = "Its cut-offs are Korea's. Give it a formula of your own under `variables`."
        else:
            advice = "Drop it, or define it from a column under `variables`."
        return f"has no counterpart in {self.survey.acronym}. {advice}"

    def named_by(self, formula: Formula, node: Node) -> str:
        name = self.spellings.get(node.text.lower())
        if name is None:
            raise formula.fault(node.at, f"{node.text} {self.unknown(node.text)}")
        if self.kinds[name] == "input":
            problem = f"{name} only feeds a derived variable. Define its column as your own."
            raise formula.fault(node.at, problem)
        return name

    @cached_property
    def formula_inputs(self) -> dict[str, dict[str, bool]]:
        """Whether each input is required. A formula comes after those that it builds on."""
        found: dict[str, dict[str, bool]] = {name: {} for name in self.formulas}
        for name, formula in self.formulas.items():
            for node, is_required in formula.tree.names():
                used = self.named_by(formula, node)
                found[name][used] = is_required or found[name].get(used, False)
            if not found[name]:
                raise formula.fault(0, "it uses no variable.")
        try:
            order = list(TopologicalSorter(found).static_order())
        except CycleError as error:
            first, second, *_ = circle = error.args[1][::-1]
            formula = self.formulas[first]
            at = next(n.at for n, _ in formula.tree.names() if self.named_by(formula, n) == second)
            raise formula.fault(at, f"it depends on itself ({' uses '.join(circle)}).") from None
        return {name: found[name] for name in order if name in found}

    @property
    def modelled(self) -> list[str]:
        """The variables that decide who is in a model, or that enter one."""
        study = self.study
        return [
            *study.candidates,
            *outcome_of(study).any_of,
            *study.exposure.modelled,
            *self.requirements,
        ]

    @property
    def analysed(self) -> list[str]:
        """All that the study itself names."""
        return list(dict.fromkeys(self.modelled + self.study.exposure.describe))

    @property
    def needed(self) -> list[str]:
        """With those that serve eligibility, subgroups and baselines."""
        more = ["age", "is_female", *filter(None, [self.survey.income, self.survey.ethnicity])]
        more += FRAMINGHAM_VARIABLES if self.study.has_framingham else ()
        if self.is_table:
            more = [name for name in ("age", "is_female") if name in self.kinds]
        return list(dict.fromkeys(self.analysed + more))
