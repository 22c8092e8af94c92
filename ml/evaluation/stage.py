"""The evaluation stage."""

from collections.abc import Collection
from itertools import combinations

import numpy as np
import polars as pl

from ml.domains import levels_of
from ml.evaluation.curves import curves, roc_points
from ml.evaluation.framingham import framingham
from ml.evaluation.metrics import Predictions, metrics
from ml.fitted import Model
from ml.people import People
from ml.replicates import Replicates, interval
from ml.roc import Roc

Key = tuple[str, str]  # model and variant
FRAMINGHAM = ("framingham", "plain")
MIN_OF_EACH = 5  # cases and non-cases, for a subgroup to be reported


def named(rows: pl.DataFrame, key: Key, **more: object) -> pl.DataFrame:
    columns = {"model": key[0], "variant": key[1]} | more
    return rows.with_columns(**{name: pl.lit(value) for name, value in columns.items()})


def predict(model: Model, people: People) -> Predictions:
    score = model.score(people.only(model.variables).values)
    cuts = model.probability(np.array([model.threshold, 0.5]))
    return Predictions(
        score, model.probability(score), model.threshold, {"g_mean": cuts[0], "half": cuts[1]}
    )


def has_enough(people: People) -> bool:
    return min(people.outcome.sum(), (1 - people.outcome).sum()) >= MIN_OF_EACH


def head_counts(people: People) -> dict[str, int]:
    return {"people": len(set(people.ids)), "cases": len(set(people.ids[people.outcome == 1]))}


def by_subgroup(
    found: dict[Key, Predictions], people: People, groups: pl.DataFrame, replicates: Replicates
) -> list[pl.DataFrame]:
    frames = []
    for domain in groups:
        for level in levels_of(domain):
            rows = (domain == level).fill_null(False).to_numpy()
            if has_enough(members := people.take(rows)):
                about = {"domain": domain.name, "level": level, **head_counts(members)}
                frames += [
                    named(metrics(predictions.take(rows), members, replicates), key, **about)
                    for key, predictions in found.items()
                ]
    return frames


def difference(first: Key, second: Key, aucs: dict[Key, np.ndarray], people: int) -> pl.DataFrame:
    rows = pl.DataFrame(interval(aucs[first] - aucs[second]))
    return named(rows, first, versus_model=second[0], versus_variant=second[1], people=people)


def per_person(people: People, score: np.ndarray, probability: np.ndarray | None) -> pl.DataFrame:
    rows = pl.DataFrame({"participant_id": people.ids.tolist(), "score": score})
    rows = rows.with_columns(probability=pl.lit(probability, pl.Float64))
    return rows.unique("participant_id", keep="first", maintain_order=True)


def against_framingham(
    found: dict[Key, Predictions], test: People, replicates: Replicates
) -> dict[str, list[pl.DataFrame]]:
    """It predicts first events, so only its ranking is compared, on the people it can score."""
    risk = framingham(test)
    rows = ~np.isnan(risk)
    if not has_enough(people := test.take(rows)):
        return {}
    curve = Roc.of(risk[rows], people, replicates)
    aucs = {key: Roc.of(p.score[rows], people, replicates).auc() for key, p in found.items()}
    aucs[FRAMINGHAM], count = curve.auc(), head_counts(people)["people"]
    auc = pl.DataFrame(interval(aucs[FRAMINGHAM]))
    return {
        "predictions": [named(per_person(people, risk[rows], None), FRAMINGHAM)],
        "metrics": [named(auc, FRAMINGHAM, metric="auc", threshold_rule="none")],
        "curves": [named(roc_points(curve), FRAMINGHAM)],
        "comparisons": [difference(key, FRAMINGHAM, aucs, count) for key in found],
    }


def evaluate(
    models: dict[Key, Model],
    test: People,
    groups: pl.DataFrame,
    replicates: Replicates,
    in_subgroups: Collection[Key],
    with_framingham: bool,
) -> dict[str, pl.DataFrame]:
    found = {key: predict(model, test) for key, model in models.items()}
    tables: dict[str, list[pl.DataFrame]] = {"predictions": [], "metrics": [], "curves": []}
    aucs, count = {}, head_counts(test)["people"]
    for key, predictions in found.items():
        curve = Roc.of(predictions.score, test, replicates)
        aucs[key] = curve.auc()
        tables["predictions"].append(
            named(per_person(test, predictions.score, predictions.probability), key)
        )
        tables["metrics"].append(named(metrics(predictions, test, replicates, curve), key))
        tables["curves"].append(named(curves(predictions, test, replicates, curve), key))
    tables["comparisons"] = [difference(a, b, aucs, count) for a, b in combinations(found, 2)]
    chosen = {key: predictions for key, predictions in found.items() if key in in_subgroups}
    tables["subgroup_metrics"] = by_subgroup(chosen, test, groups, replicates)
    for name, frames in (
        against_framingham(found, test, replicates) if with_framingham else {}
    ).items():
        tables[name] += frames
    return {
        name: pl.concat(frames, how="diagonal_relaxed") for name, frames in tables.items() if frames
    }
